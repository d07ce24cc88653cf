import type { HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import type { Context } from "./trpc";

export interface HttpEnv {
  Bindings: HttpBindings;
  Variables: Pick<Context, "services" | "actor">;
}

/** Routes behind sign-in, with their full paths. Handlers read `c.var.services`, and call `authorize` with `c.var.actor`. */
export function createRoutes(): Hono<HttpEnv> {
  return new Hono<HttpEnv>();
}
