import { z } from "zod";
import { AppError } from "@/lib/errors";
import { answerSchema } from "@/lib/session/inputs";
import type { Turn } from "@/lib/session/types";
import { delegationOf } from "@/server/chat-api/activity";
import { delegationSchema } from "@/server/chat-api/request";
import { toMarkdown } from "@/server/sessions/transcript";
import { enveloped } from "./chat";
import { envelope, type Operation, operation } from "./operation";

const shared = { tag: "Sessions" } as const;
const session = z.strictObject({ id: z.string() });
const project = z.object({ project_id: z.string(), name: z.string(), path: z.string() });
const message = z.looseObject({ role: z.enum(["user", "assistant"]), turn_id: z.string(), text: z.string() });

/** A turn as its messages and one reply. Silent messages are not stored, so they are not here. */
function messagesOf({ id: turn_id, messages, parts, outcome, usage, changes, config }: Turn): object[] {
  const text = parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n\n");
  return [
    ...messages
      .filter(({ visibility }) => visibility !== "silent")
      .map(({ text, author, visibility, attachments, requestId, at }) => ({
        role: "user",
        turn_id,
        text,
        author,
        visibility,
        attachments,
        request_id: requestId,
        at,
      })),
    { role: "assistant", turn_id, text, parts, outcome, usage, changes, backend: config.backend },
  ];
}

export const sessionOperations: Operation[] = [
  operation({
    ...shared,
    method: "GET",
    path: "/api/projects",
    right: "view",
    summary: "List the workspaces",
    input: z.strictObject({}),
    output: enveloped(z.object({ projects: z.array(project) })),
    handle(_, { services, actor }) {
      const visible = services.workspaces.list().filter(({ id }) => actor.can("view", id));
      return envelope({ projects: visible.map(({ id, name, root }) => ({ project_id: id, name, path: root })) });
    },
  }),

  operation({
    ...shared,
    method: "POST",
    path: "/api/projects",
    right: "admin",
    summary: "Open a folder on the server as a workspace, or find the one it already is",
    input: z.strictObject({ path: z.string().startsWith("/", "must be an absolute path") }),
    output: enveloped(project),
    async handle({ path }, { services }) {
      const { id, name, root } = await services.workspaces.add({ root: path });
      return envelope({ project_id: id, name, path: root });
    },
  }),

  operation({
    ...shared,
    method: "GET",
    path: "/api/sessions/{id}/messages",
    right: "view",
    scope: "session",
    summary: "The whole conversation, oldest first, and the queue",
    input: session,
    output: enveloped(
      z.object({
        messages: z.array(message),
        queue: z.array(z.object({ text: z.string() })),
        queue_paused: z.boolean(),
      }),
    ),
    async handle({ id }, { services, actor }) {
      const found = await services.chatApi.session(actor, "view", id);
      const queue = found.head.queue.map(({ text, requestId }) => ({ text, request_id: requestId }));
      return envelope({
        messages: (await found.allTurns()).flatMap(messagesOf),
        queue,
        queue_paused: found.head.queuePaused,
      });
    },
  }),

  operation({
    ...shared,
    method: "GET",
    path: "/api/sessions/{id}/sub-sessions",
    right: "view",
    scope: "session",
    summary: "What is still to come from the session's sub-agents",
    input: session.extend({ after: z.string().optional().describe("The id of the last turn that you have read.") }),
    output: enveloped(delegationSchema),
    handle: async ({ id, after }, { services, actor }) =>
      envelope(await delegationOf(services, await services.chatApi.session(actor, "view", id), after)),
  }),

  operation({
    ...shared,
    method: "POST",
    path: "/api/sessions/{id}/undo",
    right: "run",
    scope: "session",
    summary: "Take back the last turn, or a turn and those after it, with their file changes",
    input: session.extend({
      turn_id: z.string().optional(),
      force: z
        .array(z.string())
        .default([])
        .describe("Files to take back although someone else may have changed them."),
    }),
    output: enveloped(
      z.object({ turn_id: z.string(), undone_files: z.array(z.string()), skipped_files: z.array(z.string()) }),
    ),
    async handle({ id, turn_id, force }, { services, actor }) {
      const found = await services.chatApi.session(actor, "run", id);
      const turnId = turn_id ?? found.log.state.turns.at(-1)?.id;
      if (!turnId) throw new AppError("conflict", "There is nothing to undo.");
      const { files } = await found.previewUndo(turnId);
      await found.undo(turnId, force);
      const paths = (undone: boolean): string[] =>
        files
          .filter(({ state, path }) => (state === "clean" || force.includes(path)) === undone)
          .map(({ path }) => path);
      return envelope({ turn_id: turnId, undone_files: paths(true), skipped_files: paths(false) });
    },
  }),

  operation({
    ...shared,
    method: "POST",
    path: "/api/sessions/{id}/redo",
    right: "run",
    scope: "session",
    summary: "Bring back the next undone turn, or all of them",
    input: session.extend({ all: z.boolean().default(false) }),
    output: enveloped(z.object({ skipped_files: z.array(z.string()) })),
    handle: async ({ id, all }, { services, actor }) =>
      envelope({ skipped_files: await (await services.chatApi.session(actor, "run", id)).redo(all) }),
  }),

  operation({
    ...shared,
    method: "POST",
    path: "/api/sessions/{id}/requests/{request}",
    right: "run",
    scope: "session",
    summary: "Answer a permission request or a question. Only the first answer counts.",
    input: session.extend({ request: z.string(), answer: answerSchema }),
    output: enveloped(z.object({ counted: z.boolean() })),
    handle: async ({ id, request, answer }, { services, actor }) =>
      envelope({ counted: await (await services.chatApi.session(actor, "run", id)).answer(request, answer, actor) }),
  }),

  operation({
    ...shared,
    method: "GET",
    path: "/api/sessions/{id}/config",
    right: "view",
    scope: "session",
    summary: "The effective configuration, with secrets masked",
    input: session,
    output: enveloped(z.looseObject({})),
    handle: async ({ id }, { services, actor }) =>
      envelope(await (await services.chatApi.session(actor, "view", id)).describe()),
  }),

  operation({
    ...shared,
    method: "GET",
    path: "/api/sessions/{id}/blobs/{blob}",
    right: "watch",
    scope: "session",
    summary: "The whole of a clipped output or diff",
    input: session.extend({ blob: z.string() }),
    output: "text/plain",
    handle: async ({ id, blob }, { services, actor, http }) =>
      http.text(await (await services.chatApi.session(actor, "watch", id)).blob(blob), 200, {
        "Cache-Control": "private, max-age=31536000, immutable",
      }),
  }),

  operation({
    ...shared,
    method: "GET",
    path: "/api/sessions/{id}/export",
    right: "view",
    scope: "session",
    summary: "The conversation as Markdown",
    input: session,
    output: "text/markdown",
    async handle({ id }, { services, actor, http }) {
      const found = await services.chatApi.session(actor, "view", id);
      return http.body(toMarkdown(found.head.title || "Session", await found.allTurns()), 200, {
        "Content-Type": "text/markdown; charset=utf-8",
        "Content-Disposition": `attachment; filename="session-${found.head.id}.md"`,
      });
    },
  }),
];
