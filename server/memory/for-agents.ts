import { z } from "zod";
import { AppError } from "@/lib/errors";
import {
  EPISODE_TYPES,
  type Episode,
  episodeFieldsSchema,
  episodeQuerySchema,
  isSharedGroup,
  MAX_EPISODE_CHARS,
} from "@/lib/memory";
import { clipMiddle } from "@/lib/text/clip";
import type { Opening } from "@/server/extensions";
import type { Deps } from "@/server/services";
import type { Memory } from "./index";

/** About 1,500 tokens, in English and in Chinese alike. */
const RECALL_BYTES = 5000;
const ALWAYS_RECALLED = ["user_preference", "team_convention"];

const line = ({ id, type, content }: Episode): string => `- [${type}, id ${id}] ${content}`;

/** Gives every backend the memory tools, recalls into new sessions, and notes each newly seen stack. */
export function connectMemory(
  deps: Deps<"memory" | "extensions" | "sessionTools" | "sessions" | "policy" | "settings" | "workspaces">,
): void {
  const { memory, sessionTools } = deps;
  deps.extensions.briefings.add((opening) => recall(memory, opening));

  sessionTools.register({
    name: "save_memory",
    description:
      "Keeps one fact for later sessions in this workspace: a preference that a person stated, a convention, a decision and its reason, the cause of a fault. Write it so that it stands alone. Never save secrets, or what the code already says.",
    input: episodeFieldsSchema
      .omit({ source: true })
      .extend({ type: z.string().describe(`One of ${EPISODE_TYPES.join(", ")}.`) }),
    async run(fields, { session }) {
      if (isSharedGroup(fields.group_id))
        throw new AppError("forbidden", "Only a person can file a memory in a shared group.");
      await memory.add(session.workspaceId, { ...fields, source: `session ${session.id}` });
      return "Saved.";
    },
  });
  sessionTools.register({
    name: "search_memory",
    description: "Searches what earlier sessions in this workspace saved, best match first.",
    input: episodeQuerySchema.extend({ limit: z.number().int().min(1).max(50).default(10) }),
    run: async (query, { session }) =>
      (await memory.search(session.workspaceId, query)).map(line).join("\n") || "Nothing was found.",
  });

  const looking = new Set<string>();
  deps.sessions.onEvent(async ({ event, state: { head } }) => {
    const worthALook = event.type === "turn_ended" && (head.turnCount === 1 || event.changes?.total);
    if (!worthALook || looking.has(head.workspaceId)) return;
    looking.add(head.workspaceId);
    await noteStacks(deps, head.workspaceId).finally(() => looking.delete(head.workspaceId));
  });
}

/** Standing preferences first, with at most half the room, then whatever the message brings to mind. */
async function recall(memory: Memory, { session, message }: Opening): Promise<string | null> {
  const standing = await memory.search(session.workspaceId, { query: "", types: ALWAYS_RECALLED, limit: 50 });
  const related = message.trim()
    ? await memory.search(session.workspaceId, { query: clipMiddle(message, MAX_EPISODE_CHARS, ""), limit: 10 })
    : [];
  const lines = new Set<string>();
  let used = 0;
  const take = (episodes: Episode[], room: number): void => {
    // The system prompt already names the stack.
    for (const text of episodes.filter(({ type }) => type !== "language_change").map(line)) {
      if (lines.has(text) || used + Buffer.byteLength(text) > room) continue;
      lines.add(text);
      used += Buffer.byteLength(text);
    }
  };
  take(standing, RECALL_BYTES / 2);
  take([...related, ...standing], RECALL_BYTES);
  if (lines.size === 0) return null;
  return [
    "<memory>",
    "Notes from earlier sessions. They may be out of date, and what people say now comes first.",
    ...lines,
    "</memory>",
  ].join("\n");
}

async function noteStacks(
  { memory, policy, settings, workspaces }: Deps<"memory" | "policy" | "settings" | "workspaces">,
  workspaceId: string,
): Promise<void> {
  const seen = settings.define(
    `memory.stacks.${workspaces.get(workspaceId).parentId ?? workspaceId}`,
    z.array(z.string()),
    [],
  );
  for (const { name, evidence } of await policy.stacks(workspaceId)) {
    if (seen.get().includes(name)) continue;
    await memory.add(workspaceId, {
      type: "language_change",
      content: `${name} is in use, as shown by ${evidence.join(", ")}.`,
      source: "stack detection",
      group_id: "default",
    });
    await seen.set([...seen.get(), name]);
  }
}
