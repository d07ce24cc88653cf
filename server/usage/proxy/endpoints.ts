import type { IncomingHttpHeaders } from "node:http";
import type { Provider, WireFormat } from "@/server/providers/types";

/** The formats in which a reply states what it used. */
export type Dialect = "messages" | "chat" | "responses" | "gemini";

export interface Endpoint {
  /** Null if a call is free. */
  dialect: Dialect | null;
  /** Set where the path names the model. */
  model?: string;
}

type Rule = [request: RegExp, dialect: Dialect | null];

const OPENAI: Rule[] = [
  [/^POST \/chat\/completions$/, "chat"],
  [/^POST \/responses(\/compact)?$/, "responses"],
  [/^GET \/models$/, null],
];

/** A key also opens files, batches, stored responses and billing. None of those is here. */
const RULES: Record<WireFormat, Rule[]> = {
  anthropic: [
    [/^POST \/v1\/messages$/, "messages"],
    [/^POST \/v1\/messages\/count_tokens$/, null],
    [/^GET \/v1\/models$/, null],
  ],
  openai: OPENAI,
  "openai-compatible": OPENAI,
  google: [
    [/^POST \/v1(beta)?\/models\/(?<model>\w[\w.-]*):(generateContent|streamGenerateContent)$/, "gemini"],
    [/^POST \/v1(beta)?\/models\/\w[\w.-]*:countTokens$/, null],
    [/^GET \/v1(beta)?\/models$/, null],
  ],
};

const PARAMETERS = ["alt", "beta", "limit", "after_id", "pageSize", "pageToken", "client_version"];
const REQUEST_HEADERS =
  /^(accept|user-agent|anthropic-(version|beta)|openai-beta|originator|session[-_]id|x-app|x-goog-api-client|x-stainless-.+)$/;
const RESPONSE_HEADERS = /^(content-type|retry-after(-ms)?|x-should-retry|(x-)?request-id)$/;

export function findEndpoint(format: WireFormat, method: string, path: string): Endpoint | null {
  for (const [request, dialect] of RULES[format]) {
    const match = request.exec(`${method} ${path}`);
    if (match) return { dialect, model: match.groups?.model };
  }
  return null;
}

/** `path` must be one that `findEndpoint` knows. */
export function upstreamUrl({ url }: Provider, path: string, query: URLSearchParams): string {
  const kept = new URLSearchParams([...query].filter(([name]) => PARAMETERS.includes(name))).toString();
  return `${url}${path}${kept && `?${kept}`}`;
}

/** Where each SDK puts its key. */
export function tokenIn(headers: IncomingHttpHeaders): string {
  return String(headers["x-api-key"] || headers["x-goog-api-key"] || headers.authorization?.replace(/^Bearer /i, ""));
}

export function upstreamHeaders({ format, apiKey }: Provider, given: IncomingHttpHeaders): Record<string, string> {
  const kept = Object.entries(given).filter(([name]) => REQUEST_HEADERS.test(name));
  const headers = Object.fromEntries(kept.map(([name, value]) => [name, String(value)]));
  headers["content-type"] = "application/json";
  if (!apiKey) return headers;
  if (format === "anthropic") return { ...headers, "x-api-key": apiKey };
  if (format === "google") return { ...headers, "x-goog-api-key": apiKey };
  return { ...headers, authorization: `Bearer ${apiKey}` };
}

export function replyHeaders(given: Headers, apiKey: string | null): Record<string, string> {
  return Object.fromEntries(
    [...given].filter(
      ([name, value]) => RESPONSE_HEADERS.test(name) && !(apiKey && isSecret(apiKey) && value.includes(apiKey)),
    ),
  );
}

/** A shorter key is a local server's placeholder, and may well be an ordinary word. */
export function isSecret(apiKey: string): boolean {
  return apiKey.length >= 8;
}
