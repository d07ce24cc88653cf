import { z } from "zod";
import { AppError } from "@/lib/errors";
import type { Deps } from "@/server/services";
import { availableTypes, folderFor, type Parts, startSubAgent } from "./start";
import { waitForNews } from "./wait";

const MAX_TEXT_CHARS = 100_000;
const MAX_WAIT_SECONDS = 86_400;
const DEFAULT_WAIT_SECONDS = 600;
/** Hosted agents give up on a tool call after a minute. */
const MAX_HOSTED_WAIT_SECONDS = 50;
const FOLDERS = { share: "your folder", copy: "an isolated copy of your folder", empty: "an empty folder" };

const text = z.string().trim().max(MAX_TEXT_CHARS);
const sessionId = z.string().trim().max(64);

export function registerTools(parts: Parts & Deps<"sessionTools" | "workspaces">): void {
  const { sessionTools, sessions, workspaces, trees, folders, settings } = parts;

  sessionTools.register({
    name: "create_sub_session",
    description:
      "Starts a sub-agent on a task in the background, and returns its session id at once. It sees none of this conversation, so give it all it needs. Its report comes as a message when it ends: end your turn, or wait with check_sub_progress. Use it for parts of the work that stand alone.",
    input: z.strictObject({
      task_description: text.min(1).describe("The first line becomes its title."),
      custom_prompt: text.optional().describe("Added to its system prompt."),
      agent_type: z.string().trim().default("coder").describe("One from list_agent_types."),
    }),
    async run({ task_description: task, custom_prompt: customPrompt, agent_type }, { session, signal }) {
      const wanted = { task, customPrompt, agentType: agent_type || "coder" };
      const { id, ownFolder = "share" } = await startSubAgent(parts, session.id, wanted, signal);
      return JSON.stringify({ success: true, session_id: id, message: `It is working in ${FOLDERS[ownFolder]}.` });
    },
  });

  sessionTools.register({
    name: "check_sub_progress",
    description: "Says where your sub-agents stand, with the reports of those that have ended. It can wait for them.",
    input: z.strictObject({
      session_id: sessionId.optional().describe("Leave out for all."),
      wait_for: z
        .enum(["none", "change", "terminal_or_attention"])
        .default("none")
        .describe("terminal_or_attention waits until one ends, writes to you or needs the user."),
      timeout_seconds: z.number().min(0).max(MAX_WAIT_SECONDS).default(DEFAULT_WAIT_SECONDS),
    }),
    async run({ session_id, wait_for, timeout_seconds }, { session, signal }) {
      if (session_id) await trees.child(session.id, session_id);
      const ids = session_id ? [session_id] : trees.children(session.id).map(({ id }) => id);
      if (wait_for !== "none") {
        const most = session.config.backend === "builtin" ? MAX_WAIT_SECONDS : MAX_HOSTED_WAIT_SECONDS;
        const deadline = new AbortController();
        const timer = setTimeout(() => deadline.abort(), Math.min(timeout_seconds, most) * 1000);
        await waitForNews(parts, session.id, ids, wait_for, AbortSignal.any([signal, deadline.signal])).finally(() =>
          clearTimeout(timer),
        );
        signal.throwIfAborted();
      }
      return (await trees.read(session.id, ids)).join("\n\n") || "You have no sub-agents.";
    },
  });

  sessionTools.register({
    name: "delete_session",
    description: "Stops sub-agents of yours and deletes their conversations. The files they changed stay.",
    input: z.strictObject({ session_ids: z.array(sessionId).min(1).max(100) }),
    run: ({ session_ids }, { session }) =>
      trees.inOrder(session.id, async () => {
        const children = await Promise.all([...new Set(session_ids)].map((id) => trees.child(session.id, id)));
        const lines: string[] = [];
        for (const child of children) {
          const { id, workspaceId, ownFolder } = child.head;
          await sessions.delete(child);
          const kept = ownFolder && folders.has(workspaceId);
          lines.push(`Deleted ${id}.${kept ? ` Its work stays in ${workspaces.get(workspaceId).root}.` : ""}`);
        }
        return lines.join("\n");
      }),
  });

  sessionTools.register({
    name: "send_message",
    description:
      "Sends a message to another agent: a sub-agent of yours, or as a sub-agent your parent or one of its others. An idle one starts a turn on it. It is not for talking to the user.",
    input: z.strictObject({
      session_id: sessionId.optional().describe("Leave out for your parent."),
      content: text.min(1),
    }),
    async run({ session_id, content }, { session, signal }) {
      const to = session_id || session.parentId;
      if (!to) throw new AppError("bad_request", "session_id: you have no parent, so name one of your sub-agents.");
      await trees.message(session, to, content, signal);
      return `Sent to ${to}.`;
    },
  });

  sessionTools.register({
    name: "complete_task",
    description:
      "Reports the outcome of a task that another agent or a workflow handed to you. Call it once, as your last step. A conversation with the user does not need it.",
    input: z.strictObject({
      summary: text.min(1).describe("The whole report. Your other text is not passed on."),
      status: z.enum(["success", "failure"]).default("success"),
      artifact_path: z.string().max(4096).optional().describe("The main file that you produced."),
      error: text.optional(),
    }),
    async run({ summary, status, artifact_path, error }, { session }) {
      await (await sessions.open(session.id)).completeTask({ status, summary, artifactPath: artifact_path, error });
      return "Recorded. It is passed on when you end your turn.";
    },
  });

  sessionTools.register({
    name: "list_agent_types",
    description: "Lists the types of agent that can be started as sub-agents.",
    input: z.strictObject({}),
    run: async () =>
      JSON.stringify(
        availableTypes(parts).map(([agent_type, type]) => ({
          agent_type,
          description: type.description,
          works_in: FOLDERS[folderFor(type, settings.get())],
        })),
      ),
  });
}
