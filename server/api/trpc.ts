import { initTRPC, type TRPC_ERROR_CODE_KEY } from "@trpc/server";
import { z } from "zod";
import { AppError, describeIssues, type ErrorCode } from "@/lib/errors";
import { auditChange } from "@/server/audit/calls";
import { type Actor, authorize, type Right, type Rule } from "@/server/auth/authorize";
import type { Services } from "@/server/services";

export interface Context {
  services: Services;
  actor: Actor;
  /** Resolves when the connection has room again. A subscription that can be fast awaits it after each message. */
  drained(): Promise<void>;
}

const CODES: Record<ErrorCode, TRPC_ERROR_CODE_KEY> = {
  bad_request: "BAD_REQUEST",
  unauthorized: "UNAUTHORIZED",
  forbidden: "FORBIDDEN",
  not_found: "NOT_FOUND",
  conflict: "CONFLICT",
  too_large: "PAYLOAD_TOO_LARGE",
  unavailable: "PRECONDITION_FAILED",
};

const t = initTRPC
  .context<Context>()
  .meta<Rule>()
  .create({
    isDev: false,
    // Here, and not in a middleware, since that never sees what a running subscription throws.
    errorFormatter({ shape, error: { cause } }) {
      if (cause instanceof z.ZodError) return { ...shape, message: describeIssues(cause) };
      return cause instanceof AppError ? { ...shape, data: { ...shape.data, code: CODES[cause.code] } } : shape;
    },
  });

export const router = t.router;

/** Every call goes into the log and the metrics, and each change into the audit log, whether or not it is allowed. */
const observed = t.procedure.use(async ({ ctx: { services, actor }, path: name, type, getRawInput, next }) => {
  const startedAt = performance.now();
  const result = await next();
  const error = result.ok ? undefined : (result.error.cause ?? result.error);
  services.monitor.observe({ via: "trpc", name, startedAt, personId: actor.id, error });
  // A clone is a subscription only so that it can report its progress.
  if (type === "mutation" || name === "workspaces.clone")
    auditChange(services.audit, { name, actor, input: await getRawInput(), error });
  return result;
});

/** A call about the server as a whole. */
export function procedure(right: Right) {
  return observed.meta({ right, scope: "server" }).use(({ ctx, next }) => {
    authorize(ctx.actor, right);
    return next();
  });
}

/** A call with a `workspaceId`. Adds `workspace` and `runner` to the context. */
export function workspaceProcedure(right: Right) {
  return observed
    .meta({ right, scope: "workspace" })
    .input(z.object({ workspaceId: z.string() }))
    .use(({ ctx, input, next }) => {
      authorize(ctx.actor, right, input.workspaceId);
      const { workspaces } = ctx.services;
      return next({
        ctx: { workspace: workspaces.get(input.workspaceId), runner: workspaces.runner(input.workspaceId) },
      });
    });
}

/** A call with a `sessionId`. Adds `session` to the context. */
export function sessionProcedure(right: Right) {
  return observed
    .meta({ right, scope: "session" })
    .input(z.object({ sessionId: z.string() }))
    .use(async ({ ctx, input, next }) => {
      const session = await ctx.services.sessions.open(input.sessionId);
      authorize(ctx.actor, right, session.head.workspaceId, input.sessionId);
      return next({ ctx: { session } });
    });
}
