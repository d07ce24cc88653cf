import { SHIPPED_KINDS } from "./kinds";
import type { Provider, ProviderAccess, ProviderKind } from "./types";

type Env = Record<string, string | undefined>;

interface Connection {
  id: string;
  apiKey: string | null;
  baseUrl: string | null;
}

/** `env` is given for a provider that comes from variables. */
export function makeProvider(kind: ProviderKind, { id, apiKey, ...given }: Connection, env?: Env): Provider {
  const address = given.baseUrl?.replace(/\/+$/, "") || null;
  const format = kind.format(address === kind.usualUrl ? null : address, env ?? {});
  // These two formats add their own version to the path.
  const bare = format === "anthropic" || format === "google" ? address?.replace(/\/v1(beta)?$/, "") : address;
  const baseUrl = bare && bare !== kind.usualUrl ? bare : null;
  const url = baseUrl ?? kind.usualUrl ?? "";
  const name = id === kind.id ? kind.name : `${kind.name} (${id})`;
  const provider = { id, kind, name, format, apiKey, baseUrl, url, source: env ? "variables" : "settings" } as const;
  return { ...provider, problem: problemOf(provider) };
}

export function providerFromVariables(kind: ProviderKind, env: Env): Provider | null {
  const apiKey = (kind.variables && env[kind.variables.key]?.trim()) || null;
  const baseUrl = (kind.variables && env[kind.variables.baseUrl]?.trim()) || null;
  // Naming a model is all it takes when there is neither a key nor an address to give.
  const isNamed = !kind.needsKey && kind.usualUrl && env.WHEELHOUSE_MODEL?.trim().startsWith(`${kind.id}:`);
  return apiKey || baseUrl || isNamed ? makeProvider(kind, { id: kind.id, apiKey, baseUrl }, env) : null;
}

export function providerFromRequest({ format, ...connection }: ProviderAccess): Provider {
  const { usualUrl = null, catalogue } = SHIPPED_KINDS.find(({ id }) => format.startsWith(id)) ?? {};
  const kind = { id: connection.id, name: connection.id, format: () => format, usualUrl, needsKey: true, catalogue };
  return { ...makeProvider(kind, connection), source: "request" };
}

/** Completes an address as people type it, such as `localhost:1234`. */
export function completeAddress(typed: string): string {
  const address = /^[a-z][\w+.-]*:\/\//i.test(typed) ? typed : `${guessScheme(typed)}://${typed}`;
  const base = address.replace(/\/+$/, "").replace(/\/(chat\/completions|messages|models)$/, "");
  return URL.canParse(base) && new URL(base).pathname === "/" ? `${base}/v1` : base;
}

/** A bare port or a name without a dot means a server nearby, which rarely has a certificate. */
function guessScheme(typed: string): string {
  const [host = ""] = typed.split("/");
  return /:\d+$|^[^.]+$|^[\d.]+$/.test(host) && !host.endsWith(":443") ? "http" : "https";
}

function problemOf({ kind, name, url, baseUrl, apiKey, source }: Omit<Provider, "problem">): string | null {
  const variables = source === "variables" ? kind.variables : undefined;
  const address = variables?.baseUrl ?? "The address";
  if (!url) return `${address} is missing.`;
  const parsed = URL.canParse(url) ? new URL(url) : null;
  if (!parsed || !["http:", "https:"].includes(parsed.protocol)) return `${address} is not an http or https URL.`;
  if (parsed.username || parsed.password || parsed.search || parsed.hash) {
    return `${address} cannot hold a user name, a password or a query.`;
  }
  if (apiKey && !/^[!-~]+$/.test(apiKey)) return `${variables?.key ?? "The key"} holds characters that no key has.`;
  return kind.needsKey && !baseUrl && !apiKey ? `${name} needs an API key.` : null;
}
