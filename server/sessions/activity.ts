import type { Part, ToolKind, Turn } from "@/lib/session/types";
import type { TurnActivity } from "@/server/checkpoints/types";

const FILE_KINDS = new Set<ToolKind>(["edit", "delete", "move"]);
const COMMAND_KINDS = new Set<ToolKind>(["execute", "other"]);
/** A call of these kinds is likely to need the checkpoint. */
export const WRITING_KINDS = new Set<ToolKind>([...FILE_KINDS, "execute"]);

/** What a turn's tool calls say about the files it changed. */
export function activityOf(turn: Turn): TurnActivity {
  const calls = turn.parts.filter((part) => part.type === "tool");
  const edits = calls.filter(({ status }) => status === "completed" || status === "running");
  const namedPaths = edits.flatMap(({ kind, diffs, locations }) => [
    ...diffs,
    ...(FILE_KINDS.has(kind) ? locations : []),
  ]);
  return {
    namedPaths: [...new Set(namedPaths.map(({ path }) => path))],
    ranCommands: calls.some(({ kind }) => COMMAND_KINDS.has(kind)),
  };
}

/** False for a call that may have written a file which it does not name. */
export function isAccountedFor(part: Part): boolean {
  if (part.type !== "tool") return true;
  if (!FILE_KINDS.has(part.kind)) return !COMMAND_KINDS.has(part.kind);
  return part.status === "completed" && part.diffs.length > 0;
}
