import type { HttpBindings } from "@hono/node-server";
import { Hono, type MiddlewareHandler } from "hono";
import { authorize, type Right, type Rule } from "@/server/auth/authorize";
import type { Context } from "./trpc";

export interface HttpEnv {
  Bindings: HttpBindings;
  Variables: Pick<Context, "services" | "actor"> & {
    /** An operation's checked input, for the audit log. */
    input?: unknown;
  };
}

/** Routes behind sign-in, with their full paths. Each starts with `needs`, `checks` or `unguarded`. */
export function createRoutes(): Hono<HttpEnv> {
  return new Hono<HttpEnv>();
}

/** A route's first middleware, which carries its rule or the reason that it has none. */
export type Guard = MiddlewareHandler<HttpEnv> & { rule: Rule | string };

/** Refuses whoever lacks a right over the server, or in the workspace that the path's `:id` names. */
export function needs(right: Right, scope: "server" | "workspace" = "server"): Guard {
  const guard: MiddlewareHandler<HttpEnv> = (c, next) => {
    authorize(c.var.actor, right, scope === "server" ? null : (c.req.param("id") ?? ""));
    return next();
  };
  return Object.assign(guard, { rule: { right, scope } });
}

/** For a handler that has to find its workspace or session first, and then calls `authorize` itself. */
export function checks(right: Right, scope: "workspace" | "session"): Guard {
  return declaring({ right, scope });
}

/** For a route that is public, or takes a credential of its own. */
export function unguarded(reason: string): Guard {
  return declaring(reason);
}

function declaring(rule: Guard["rule"]): Guard {
  const pass: MiddlewareHandler<HttpEnv> = (_, next) => next();
  return Object.assign(pass, { rule });
}
