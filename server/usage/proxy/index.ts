import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import type { Logger } from "pino";
import { z } from "zod";
import { AppError } from "@/lib/errors";
import { readBody } from "@/server/incoming";
import { diagnose } from "@/server/providers/faults";
import type { Provider } from "@/server/providers/types";
import { providerFetch } from "@/server/providers/wire/http";
import type { Accounts, Grant } from "../accounts";
import { charsIn } from "../estimate";
import { MODEL_PROXY_PATH } from "../index";
import { type Endpoint, findEndpoint, replyHeaders, tokenIn, upstreamHeaders, upstreamUrl } from "./endpoints";
import { hideKey } from "./hide-key";
import { Tally } from "./tally";

/** Room for a long conversation with its pictures. */
const MAX_REQUEST_BYTES = 64 * 1024 * 1024;
/** Room for an agent's parallel helpers. It also bounds how far a budget can be overrun. */
const MAX_OPEN_CALLS = 16;

const callSchema = z.looseObject({
  model: z.string().max(200).optional(),
  stream: z.boolean().nullish(),
  stream_options: z.looseObject({}).nullish(),
  background: z.literal(false, "is not allowed, since its reply would not say what it used").nullish(),
});

/** An answer of our own, which no retry can change unless its status says so. */
class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Passes one request on to the token's provider, with the key in place of the token. */
export async function serve(
  accounts: Accounts,
  log: Logger,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  try {
    const grant = accounts.find(tokenIn(request.headers));
    if (!grant) throw new Refusal(401, "This needs the token of an agent that is still running.");
    if (grant.openCalls >= MAX_OPEN_CALLS) {
      throw new Refusal(429, `An agent has at most ${MAX_OPEN_CALLS} model calls open at once.`);
    }
    const end = (): void => void response.destroy();
    grant.ended.addEventListener("abort", end);
    grant.openCalls++;
    await forward(grant, request, response).finally(() => {
      grant.openCalls--;
      grant.ended.removeEventListener("abort", end);
    });
  } catch (error) {
    if (response.headersSent || response.destroyed) return void response.destroy();
    if (error instanceof Refusal) return refuse(response, error);
    if (error instanceof AppError) {
      return refuse(response, new Refusal(error.code === "too_large" ? 413 : 400, error.message));
    }
    log.error({ err: error }, "The model proxy failed");
    refuse(response, new Refusal(500, "Wheelhouse could not pass the request on."));
  }
}

async function forward(grant: Grant, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const gone = new AbortController();
  response.once("close", () => gone.abort());
  const provider = grant.provider();
  if (!provider) throw new Refusal(401, "The key that this agent was started with has been removed.");
  const { method = "" } = request;
  const { pathname, searchParams } = new URL(request.url ?? "", "http://proxy");
  const path = pathname.slice(MODEL_PROXY_PATH.length + 1);
  const endpoint = findEndpoint(provider.format, method, path);
  if (!endpoint) throw new Refusal(404, `${method} ${path} is not a model endpoint of ${provider.name}.`);

  const text = method === "POST" ? await readBody(request, MAX_REQUEST_BYTES) : undefined;
  const call = endpoint.dialect && readCall(endpoint, text ?? "");
  if (call) await admit(grant, provider);

  const reply = await providerFetch(upstreamUrl(provider, path, searchParams), {
    method,
    headers: upstreamHeaders(provider, request.headers),
    body: call?.body ?? text,
    signal: gone.signal,
  }).catch((error: unknown) => {
    throw new Refusal(502, diagnose(error, provider).failure.message);
  });
  if (reply.status >= 300 && reply.status < 400) {
    throw new Refusal(400, `${provider.name} redirects elsewhere, and keys do not follow redirects.`);
  }
  // Some providers quote a part of the key that they reject.
  if (reply.status === 401) throw new Refusal(401, `${provider.name} rejected the API key.`);

  const isStream = /event-stream/i.test(reply.headers.get("content-type") ?? "");
  const tally = endpoint.dialect && reply.ok ? new Tally(endpoint.dialect, isStream) : null;
  let isRecorded = false;
  function record(isWhole: boolean): void {
    if (!tally || !call || !provider || isRecorded) return;
    isRecorded = true;
    const counts = tally.counts(() => charsIn(JSON.parse(call.body)), isWhole);
    void grant.meter.recordCall(provider, call.model, counts);
  }
  // The call is recorded before the agent has the end of it, so that its next call meets the new sum.
  async function* counted(): AsyncIterable<Uint8Array> {
    for await (const chunk of reply.body ?? []) {
      tally?.feed(chunk);
      if (tally?.isFinal) record(true);
      yield chunk;
    }
    record(true);
  }
  response.writeHead(reply.status, replyHeaders(reply.headers, provider.apiKey)).flushHeaders();
  await pipeline(hideKey(counted(), provider.apiKey), response).finally(() => record(false));
}

async function admit(grant: Grant, provider: Provider): Promise<void> {
  if (!grant.mayCall()) throw new Refusal(400, "An agent can call its model only during a turn.");
  const refusal = await grant.meter.refusal(provider);
  grant.checked(refusal);
  // Agents retry most other statuses, or ask for a new sign-in.
  if (refusal) throw new Refusal(400, refusal.message);
}

function readCall(endpoint: Endpoint, text: string): { model: string; body: string } {
  let json: object;
  try {
    json = JSON.parse(text);
  } catch {
    throw new Refusal(400, "The request body is not JSON.");
  }
  const { data, error } = callSchema.safeParse(json);
  if (!data) throw new Refusal(400, z.prettifyError(error));
  const model = endpoint.model ?? data.model;
  if (!model) throw new Refusal(400, "The request names no model.");
  // A chat completions stream has counts only if asked.
  if (endpoint.dialect !== "chat" || !data.stream || data.stream_options?.include_usage === true) {
    return { model, body: text };
  }
  return { model, body: JSON.stringify({ ...json, stream_options: { ...data.stream_options, include_usage: true } }) };
}

/** In a shape that the SDKs of all three providers read. */
function refuse(response: ServerResponse, { status, message }: Refusal): void {
  const type = { 401: "authentication_error", 429: "rate_limit_error" }[status] ?? "invalid_request_error";
  const error = { type: status >= 500 ? "api_error" : type, code: status, message };
  response
    .writeHead(status, { "content-type": "application/json", "x-should-retry": String(status === 429 || status > 500) })
    .end(JSON.stringify({ type: "error", error }));
}
