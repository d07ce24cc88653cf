import { streamSSE } from "hono/streaming";
import { z } from "zod";
import { messageOf } from "@/lib/errors";
import { activitySchema } from "@/server/chat-api/activity";
import { isFinalEventId } from "@/server/chat-api/progress";
import { chatReplySchema, chatRequestSchema, optionalId } from "@/server/chat-api/request";
import { envelope, type Operation, operation } from "./operation";

const HEARTBEAT_MS = 15_000;
const shared = { tag: "Chat" } as const;

export function enveloped(data: z.ZodType): z.ZodType {
  return z.object({ code: z.literal("0000"), message: z.string(), data, tid: z.string(), success: z.literal(true) });
}

export const chatOperations: Operation[] = [
  operation({
    ...shared,
    method: "POST",
    path: "/chat",
    right: "run",
    scope: "workspace",
    summary: "Send a message. It answers once the message is stored.",
    input: chatRequestSchema,
    output: enveloped(chatReplySchema),
    handle: async (request, { services, actor }) => envelope(await services.chatApi.chat(actor, request)),
  }),

  operation({
    ...shared,
    method: "GET",
    path: "/agent/progress/{session_id}",
    right: "view",
    scope: "session",
    summary: "Stream the latest turn from its start, or from Last-Event-ID",
    input: z.strictObject({
      session_id: z.string(),
      request_id: z.string().optional().describe("Follow this request's turn, waiting while it is queued."),
    }),
    output: "text/event-stream",
    async handle({ session_id: sessionId, request_id: requestId }, { services, actor, http }) {
      const after = http.req.header("Last-Event-ID");
      const reading = new AbortController();
      const events = await services.chatApi.progress(actor, sessionId, { after, requestId, signal: reading.signal });
      // This is what tells an EventSource not to connect again.
      if (isFinalEventId(after)) return http.body(null, 204);
      http.header("X-Accel-Buffering", "no");
      return streamSSE(http, async (stream) => {
        const send = (messageType: string, subType: string, data: object, id?: string): Promise<void> =>
          stream.writeSSE({
            id,
            event: subType,
            data: JSON.stringify({ sessionId, messageType, subType, data, timestamp: new Date() }),
          });
        stream.onAbort(() => reading.abort());
        const heartbeat = setInterval(() => send("heartbeat", "ping", {}), HEARTBEAT_MS);
        try {
          for await (const { messageType, subType, data, id } of events) await send(messageType, subType, data, id);
        } catch (error) {
          await send("sessionPromptEnd", "error", { code: "NOT_FOUND", message: messageOf(error) }, ":end");
        } finally {
          clearInterval(heartbeat);
        }
      });
    },
  }),

  operation({
    ...shared,
    method: "POST",
    path: "/agent/session/cancel",
    right: "run",
    scope: "session",
    summary: "Stop the running turn. Queued messages stay, paused.",
    input: z.strictObject({ project_id: optionalId, session_id: optionalId }),
    output: enveloped(z.object({ success: z.literal(true), session_id: z.string().nullable() })),
    handle: async (target, { services, actor }) =>
      envelope({ success: true, session_id: await services.chatApi.cancel(actor, target) }),
  }),

  operation({
    ...shared,
    method: "POST",
    path: "/agent/stop",
    right: "run",
    scope: "workspace",
    summary: "Stop a project's turns and end its agents. The next message resumes them.",
    input: z.strictObject({ project_id: z.string().min(1) }),
    output: enveloped(
      z.object({
        success: z.literal(true),
        project_id: z.string(),
        session_id: z.string().optional(),
        message: z.string(),
      }),
    ),
    async handle({ project_id }, { services, actor }) {
      const [session_id] = (await services.chatApi.stop(actor, project_id)) ?? [];
      return envelope({
        success: true,
        project_id,
        session_id,
        message: session_id ? "Stopped." : "No agent was running.",
      });
    },
  }),

  operation({
    ...shared,
    method: "GET",
    path: "/agent/status/{project_id}",
    right: "view",
    scope: "workspace",
    summary: "Whether the agent of a project's last session is alive, and what it is doing",
    input: z.strictObject({ project_id: z.string(), session_id: optionalId }),
    output: enveloped(activitySchema.partial().extend({ project_id: z.string(), is_alive: z.boolean() })),
    handle: async (target, { services, actor }) => envelope(await services.chatApi.status(actor, target)),
  }),

  operation({
    ...shared,
    method: "GET",
    path: "/agent/status",
    right: "view",
    summary: "Every live agent that you may see, and whether any is busy",
    input: z.strictObject({}),
    output: enveloped(z.object({ is_busy: z.boolean(), agents: z.array(activitySchema) })),
    async handle(_, { services, actor }) {
      const agents = await services.chatApi.agents(actor);
      return envelope({ is_busy: agents.some(({ status }) => status !== "Idle"), agents });
    },
  }),

  operation({
    ...shared,
    method: "POST",
    path: "/agent/cancel-all",
    right: "view",
    summary: "Stop the running turns of every project in which you may run agents",
    input: z.strictObject({}),
    output: enveloped(z.object({ session_ids: z.array(z.string()) })),
    handle: async (_, { services, actor }) => envelope({ session_ids: await services.chatApi.cancelAll(actor) }),
  }),
];
