import { once } from "node:events";
import { Agent, type ClientRequestArgs, request as httpRequest, type IncomingMessage } from "node:http";
import { isIP } from "node:net";
import type { Duplex } from "node:stream";
import type { Runner } from "./types";
import { readableOf } from "./web-streams";

const REDIRECTS = [301, 302, 303, 307, 308];
const WITHOUT_BODY = [204, 205, 304];

/** An HTTP agent whose connections come from `connect`, such as a runner's. */
export function agentOver(connect: () => Promise<Duplex>): Agent {
  return Object.assign(new Agent(), {
    createConnection(_options: ClientRequestArgs, done: (error: Error | null, socket?: Duplex) => void): void {
      connect().then((socket) => done(null, socket), done);
    },
  });
}

/** `fetch` over a runner's connections. It follows no redirect and asks for no compression. */
export function fetchOver(connect: Runner["connect"]): typeof fetch {
  return async (input, init) => {
    const request = new Request(input, init);
    const url = new URL(request.url);
    const secure = url.protocol === "https:";
    const host = url.hostname.replace(/^\[|\]$/g, "");
    const agent = agentOver(async () => {
      const socket = await connect(Number(url.port) || (secure ? 443 : 80), host);
      return secure ? (await import("node:tls")).connect({ socket, host, servername: isIP(host) ? "" : host }) : socket;
    });
    const body = request.body && Buffer.from(await request.arrayBuffer());
    const headers = { ...Object.fromEntries(request.headers), host: url.host };
    const options = { agent, headers, method: request.method, path: url.pathname + url.search };
    const outgoing = httpRequest({ ...options, signal: init?.signal ?? undefined });
    outgoing.on("error", () => {}).end(body ?? undefined);
    try {
      const [incoming] = (await once(outgoing, "response")) as [IncomingMessage];
      const { statusCode: status = 0, statusMessage: statusText, headersDistinct } = incoming;
      if (request.redirect !== "manual" && REDIRECTS.includes(status)) throw new Error("unexpected redirect");
      const received = Object.entries(headersDistinct).flatMap(([name, values = []]) =>
        values.map((value): [string, string] => [name, value]),
      );
      const content = WITHOUT_BODY.includes(status) ? void incoming.resume() : readableOf(incoming);
      return new Response(content, { status, statusText, headers: received });
    } catch (cause) {
      outgoing.destroy();
      init?.signal?.throwIfAborted();
      throw new TypeError("fetch failed", { cause });
    }
  };
}
