import type { Dispatcher, RequestInit as UndiciInit } from "undici";
import { AppError } from "@/lib/errors";
import { readCapped } from "./capped";

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

let proxies: Dispatcher | undefined;
let direct: Dispatcher | undefined;

/** `fetch` by way of `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`, which Node's own ignores. Loopback is reached directly. */
export async function outboundFetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  if (input instanceof Request || !mayUseProxy(input)) return fetch(input, init);
  // Its own `fetch` too, since a dispatcher only fits the version that it came with.
  const undici = await loadUndici();
  proxies ??= new undici.EnvHttpProxyAgent();
  return undici.fetch(input, { ...(init as UndiciInit), dispatcher: proxies }) as Promise<unknown> as Promise<Response>;
}

/** By the same way, with a Node stream for a body: each chunk costs less than half as much. It follows no redirect. */
export async function outboundRequest(
  url: string,
  options: Omit<Dispatcher.RequestOptions, "origin" | "path">,
): Promise<Dispatcher.ResponseData> {
  const undici = await loadUndici();
  if (mayUseProxy(url)) {
    proxies ??= new undici.EnvHttpProxyAgent();
    return undici.request(url, { ...options, dispatcher: proxies });
  }
  direct ??= new undici.Agent();
  return undici.request(url, { ...options, dispatcher: direct });
}

export async function loadUndici(): Promise<typeof import("undici")> {
  return (await import("undici")).default as unknown as typeof import("undici");
}

function mayUseProxy(url: string | URL): boolean {
  const { HTTPS_PROXY, https_proxy, HTTP_PROXY, http_proxy } = process.env;
  return Boolean(HTTPS_PROXY || https_proxy || HTTP_PROXY || http_proxy) && !LOOPBACK.test(new URL(url).hostname);
}

export function readResponse(response: Response, maxBytes: number): Promise<Buffer> {
  const refusal = (): AppError => new AppError("too_large", `The response is larger than ${maxBytes / 2 ** 20} MB.`);
  return readCapped(response.body ?? [], maxBytes, refusal);
}
