import { messageOf } from "@/lib/errors";
import type { Failure } from "@/lib/session/types";
import type { Provider } from "./types";

const MAX_DETAIL_CHARS = 300;

/**
 * `busy` and `broken` may pass by themselves. `overflow` needs a shorter history, and `rejected` a different request.
 * Nothing but a person can mend `final`.
 */
type FaultKind = "busy" | "broken" | "overflow" | "rejected" | "final";

export interface Fault {
  kind: FaultKind;
  status: number | null;
  failure: Failure;
  /** How long the provider asked us to wait. */
  retryAfterMs: number | null;
}

/** The fields of the SDK's call errors, and of the plain objects that providers send inside a stream. */
interface ErrorFields {
  name?: string;
  message?: string;
  type?: string;
  code?: string | number;
  statusCode?: number;
  responseBody?: string;
  responseHeaders?: Record<string, string>;
  cause?: unknown;
  error?: unknown;
}

const OVERFLOW =
  /context[ _](length|window|size|limit)|prompt is too long|input is too long|too many (input )?tokens|exceeds the maximum number of tokens|maximum prompt length|prompt exceeds max length/i;
const NO_CREDIT = /insufficient[_ ](quota|balance|credits)|credit balance/i;
/** Google refuses a bad key with a 400. */
const BAD_KEY = /API_KEY_INVALID|API key (not valid|expired)/i;
/** The SDK refused to build the request. */
const UNSENDABLE = /UnsupportedFunctionality|InvalidArgument|InvalidPrompt/;

/** Where a person changes this provider. */
export function placeOf({ source }: Provider): string {
  if (source === "person") return "Settings → Your keys";
  return source === "request" ? "the request's model_provider" : "Settings → Models";
}

/** Says what a failed request means, and what a person can do about it. */
export function diagnose(error: unknown, provider: Provider): Fault {
  const fields = fieldsOf(error);
  const detail = detailOf(fields, provider);
  const evidence = `${fields.type} ${fields.code} ${detail} ${fields.responseBody?.slice(0, 4_000)}`;
  const status = fields.statusCode && fields.statusCode !== 200 ? fields.statusCode : null;
  const { name } = provider;
  const place = placeOf(provider);
  const fault = (kind: FaultKind, failureKind: Failure["kind"], message: string, advice: string): Fault => ({
    kind,
    status,
    failure: { kind: failureKind, message, advice },
    retryAfterMs: retryAfterOf(fields.responseHeaders),
  });

  if (status === 401 || (status === 400 && BAD_KEY.test(evidence))) {
    const variable = provider.source === "variables" ? provider.kind.variables?.key : undefined;
    const advice = variable ? `Correct ${variable}, or enter a key in ${place}.` : `Enter a valid key in ${place}.`;
    return fault(
      "final",
      "auth",
      provider.apiKey ? `${name} rejected the API key.` : `${name} needs an API key.`,
      advice,
    );
  }
  if (status === 403) {
    return fault("final", "auth", `${name} denied access: ${detail}`, "Check what the key is allowed to use.");
  }
  if (status === 402 || NO_CREDIT.test(evidence)) {
    return fault("final", "rate_limit", `${name} is out of credit: ${detail}`, "Add credit, or pick another provider.");
  }
  if (status === 429 || /rate_limit/.test(evidence)) {
    return fault("busy", "rate_limit", `${name}'s rate limit was reached: ${detail}`, "Wait, or pick another model.");
  }
  if (OVERFLOW.test(evidence)) {
    const advice = "Shorten the message, attach less, or pick a model with a larger context window.";
    return fault("overflow", "other", `The request is too long for the model: ${detail}`, advice);
  }
  if (status === 503 || status === 529 || /overloaded/i.test(evidence)) {
    return fault("busy", "other", `${name} is overloaded: ${detail}`, "Try again shortly, or pick another model.");
  }
  if (status === 404) {
    return fault(
      "rejected",
      "other",
      `${name} answered 404: ${detail}`,
      `Check the model and the address in ${place}.`,
    );
  }
  if (status && status >= 300 && status < 400) {
    const message = `${provider.url} redirects elsewhere, and keys do not follow redirects.`;
    return fault("final", "other", message, `Enter the final address in ${place}.`);
  }
  if ((status && status < 500 && status !== 408 && status !== 409) || UNSENDABLE.test(fields.name ?? "")) {
    return fault(
      "rejected",
      "other",
      `${name} refused the request: ${detail}`,
      "Change the message, or pick another model.",
    );
  }
  if (status) return fault("broken", "other", `${name} failed with status ${status}: ${detail}`, "Try again shortly.");

  const root = rootCause(fields);
  if (/ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UNREACH|CONNECT_TIMEOUT|CERT|SSL|TimeoutError|bad port/.test(root)) {
    const advice = `Check that the server is running, and its address in ${place}.`;
    return fault("broken", "other", `${provider.url} cannot be reached (${root}).`, advice);
  }
  return fault("broken", "other", `The reply from ${name} broke off: ${detail}`, "Send a message to carry on.");
}

function fieldsOf(error: unknown): ErrorFields {
  if (typeof error !== "object" || error === null) return { message: messageOf(error) };
  const fields: ErrorFields = error;
  return fields.message === undefined && fields.error ? fieldsOf(fields.error) : fields;
}

function rootCause(fields: ErrorFields): string {
  if (fields.cause) return rootCause(fieldsOf(fields.cause));
  if (typeof fields.code === "string") return fields.code;
  return (fields.name === "TimeoutError" ? fields.name : fields.message) ?? "";
}

/** The provider's own words, on one line. Some repeat the key. */
function detailOf({ message, responseBody, cause, statusCode }: ErrorFields, { apiKey }: Provider): string {
  const fromCause = statusCode === 200 && cause ? fieldsOf(cause).message : undefined;
  const words = String(bodyMessage(responseBody) || fromCause || message || "no reason given");
  const hidden = apiKey && apiKey.length >= 8 ? words.replaceAll(apiKey, "[key]") : words;
  return hidden.slice(0, MAX_DETAIL_CHARS).replace(/\s+/g, " ").trim();
}

function bodyMessage(body: string | undefined): string | undefined {
  try {
    return fieldsOf(JSON.parse(body ?? "")).message;
  } catch {
    return undefined;
  }
}

/** `Retry-After` is a number of seconds or a date. OpenAI and Anthropic may add a finer header. */
function retryAfterOf(headers: Record<string, string> = {}): number | null {
  const exact = Number.parseFloat(headers["retry-after-ms"] ?? "");
  const value = headers["retry-after"]?.trim() ?? "";
  const stated = /^\d+(\.\d+)?$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  const wait = Number.isNaN(exact) ? stated : exact;
  return Number.isNaN(wait) ? null : Math.max(0, wait);
}
