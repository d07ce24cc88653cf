import { createTRPCClient, createWSClient, wsLink } from "@trpc/client";
import WebSocket from "ws";
import type { AppRouter } from "@/server/api/routers";
import { TOKEN } from "./workspace";

/** A signed-in client of a running server, as the browser is one. It reconnects by itself. `query` can name an author. */
export function connect(
  url: string,
  query?: Record<string, string>,
  headers: Record<string, string> = { authorization: `Bearer ${TOKEN}` },
) {
  class SignedIn extends WebSocket {
    constructor(address: string) {
      super(address, { headers });
      this.on("error", () => {});
    }
  }
  const address = (path: string, parameters?: Record<string, string>) =>
    `${new URL(`.${path}`, url)}?${new URLSearchParams(parameters)}`.replace(/^http/, "ws");
  const client = createWSClient({
    url: address("/trpc", query),
    WebSocket: SignedIn as never,
    retryDelayMs: () => 20,
  });
  return {
    api: createTRPCClient<AppRouter>({ links: [wsLink({ client })] }),
    fetch: (path: string, init: RequestInit = {}) =>
      fetch(new URL(`.${path}`, url), { ...init, headers: { ...headers, ...init.headers } }),
    socket: (path: string, query: Record<string, string> = {}): WebSocket => new SignedIn(address(path, query)),
    disconnect: () => void client.close(),
  };
}
