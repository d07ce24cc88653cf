import type { MiddlewareHandler } from "hono";
import { matchedRoutes } from "hono/route";
import { auditChange } from "@/server/audit/calls";
import type { Services } from "@/server/services";
import type { HttpEnv } from "./http";

/** Puts every request in the log and the metrics, and each change that someone signed in asked for in the audit log. */
export function observeRequests({ audit, monitor }: Services): MiddlewareHandler<HttpEnv> {
  return async (c, next) => {
    const startedAt = performance.now();
    await next();
    const route = matchedRoutes(c).findLast(({ path }) => path !== "/*");
    const name = route ? `${route.method} ${route.path}` : "other";
    const { actor, input }: Partial<HttpEnv["Variables"]> = c.var;
    const error = c.error ?? (c.res.status >= 400 ? c.res.status : undefined);
    monitor.observe({ via: "http", name, startedAt, personId: actor?.id, error });
    if (actor && route && route.method !== "GET") auditChange(audit, { name, actor, input, error });
  };
}
