import { initTRPC, type TRPC_ERROR_CODE_KEY } from "@trpc/server";
import { z } from "zod";
import { AppError, type ErrorCode } from "@/lib/errors";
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

/** Names each field at fault, in one line. */
export function describeIssues(error: z.ZodError): string {
  return error.issues.map(({ path, message }) => (path.length ? `${path.join(".")}: ${message}` : message)).join("; ");
}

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

/** A call about the server as a whole. */
export function procedure(right: Right) {
  return t.procedure.meta({ right, scope: "server" }).use(({ ctx, next }) => {
    authorize(ctx.actor, right);
    return next();
  });
}

/** A call with a `workspaceId`. Adds `workspace` and `runner` to the context. */
export function workspaceProcedure(right: Right) {
  return t.procedure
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
  return t.procedure
    .meta({ right, scope: "session" })
    .input(z.object({ sessionId: z.string() }))
    .use(async ({ ctx, input, next }) => {
      const session = await ctx.services.sessions.open(input.sessionId);
      authorize(ctx.actor, right, session.head.workspaceId, input.sessionId);
      return next({ ctx: { session } });
    });
}
