import { Hono } from "hono";
import type { Context } from "./trpc";

export interface HttpEnv {
  Variables: Context;
}

/** Routes behind sign-in. Handlers read `c.var.services`, and call `authorize` with `c.var.actor`. */
export function createRoutes(): Hono<HttpEnv> {
  return new Hono<HttpEnv>();
}
