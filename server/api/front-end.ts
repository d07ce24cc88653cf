import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { join } from "node:path";
import sirv from "sirv";
import type { Config } from "@/server/config";

/** Where the browser's code comes from: the static export, or Next's dev server. */
export interface FrontEnd {
  page(): Promise<{ html: string; scriptPolicy: string }>;
  /** Resolves false if it has no such file. */
  serve(request: IncomingMessage, response: ServerResponse): Promise<boolean>;
}

function serveFolder(folder: string): FrontEnd["serve"] {
  // `dev` makes sirv look files up on demand, so that start-up does not walk the folder.
  const handler = sirv(folder, {
    dev: true,
    brotli: true,
    gzip: true,
    etag: true,
    extensions: [],
    setHeaders(response, path) {
      const hashed = path.startsWith("/_next/static/") || path.startsWith("/monaco/chunks/");
      response.setHeader("Cache-Control", hashed ? "private, max-age=31536000, immutable" : "private, no-cache");
    },
  });
  return (request, response) =>
    new Promise((resolve) => {
      response.once("close", () => resolve(true));
      handler(request, response, () => resolve(false));
    });
}

export function builtFrontEnd({ packageRoot }: Config): FrontEnd {
  const web = join(packageRoot, "dist/web");
  const serveWeb = serveFolder(web);
  return {
    async page() {
      const html = await readFile(join(web, "index.html"), "utf8");
      const hashes = [...html.matchAll(/<script[^>]*>([^<].*?)<\/script>/gs)].map(
        ([, code = ""]) => `'sha256-${createHash("sha256").update(code).digest("base64")}'`,
      );
      return { html, scriptPolicy: `'self' ${hashes.join(" ")}` };
    },
    serve: serveWeb,
  };
}

/** Next attaches its hot-reload socket to the server that it is given. */
export async function devFrontEnd(config: Config, httpServer: Server, token: string): Promise<FrontEnd> {
  const { default: next } = await import("next");
  const app = next({ dev: true, dir: config.packageRoot, httpServer });
  await app.prepare();
  const handle = app.getRequestHandler();
  const serveBuilt = serveFolder(join(config.packageRoot, "dist/web"));
  return {
    async page() {
      const response = await fetch(`http://127.0.0.1:${config.port}/next-page`, { headers: { "x-api-key": token } });
      return { html: await response.text(), scriptPolicy: "'self' 'unsafe-inline' 'unsafe-eval'" };
    },
    async serve(request, response) {
      if (/^\/(monaco|reference)\//.test(request.url ?? "")) return serveBuilt(request, response);
      if (request.url === "/next-page") request.url = "/";
      await handle(request, response);
      return true;
    },
  };
}
