import type { Dispatcher, RequestInit as UndiciInit } from "undici";
import { AppError } from "@/lib/errors";
import { readCapped } from "./capped";

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

let proxies: Dispatcher | undefined;

/** `fetch` by way of `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`, which Node's own ignores. Loopback is reached directly. */
export async function outboundFetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  const { HTTPS_PROXY, https_proxy, HTTP_PROXY, http_proxy } = process.env;
  const hasProxy = HTTPS_PROXY || https_proxy || HTTP_PROXY || http_proxy;
  if (!hasProxy || input instanceof Request || LOOPBACK.test(new URL(input).hostname)) return fetch(input, init);
  // Its own `fetch` too, since a dispatcher only fits the version that it came with.
  const undici = (await import("undici")).default as unknown as typeof import("undici");
  proxies ??= new undici.EnvHttpProxyAgent();
  return undici.fetch(input, { ...(init as UndiciInit), dispatcher: proxies }) as Promise<unknown> as Promise<Response>;
}

export function readResponse(response: Response, maxBytes: number): Promise<Buffer> {
  const refusal = (): AppError => new AppError("too_large", `The response is larger than ${maxBytes / 2 ** 20} MB.`);
  return readCapped(response.body ?? [], maxBytes, refusal);
}
