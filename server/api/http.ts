import type { IncomingMessage } from "node:http";
import type { HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { AppError } from "@/lib/errors";
import type { Context } from "./trpc";

export interface HttpEnv {
  Bindings: HttpBindings;
  Variables: Pick<Context, "services" | "actor">;
}

/** Routes behind sign-in, with their full paths. Handlers read `c.var.services`, and call `authorize` with `c.var.actor`. */
export function createRoutes(): Hono<HttpEnv> {
  return new Hono<HttpEnv>();
}

/** The request's body as text. One that is too large is refused before, or as soon as, that is known. */
export async function readBody(request: IncomingMessage, maxBytes: number): Promise<string> {
  const refusal = (): AppError => new AppError("too_large", `A request body holds at most ${maxBytes / 2 ** 20} MB.`);
  if (Number(request.headers["content-length"]) > maxBytes) throw refusal();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > maxBytes) throw refusal();
    chunks.push(chunk);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new AppError("bad_request", "The request body is not UTF-8.");
  }
}
