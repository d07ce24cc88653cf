import { isOpenRequest } from "@/lib/session/reducer";
import type { Outcome, SessionState, Turn } from "@/lib/session/types";
import { sliceWhole } from "@/lib/text/clip";

const MAX_REPORT_CHARS = 30_000;
const RECENT_TOOL_CALLS = 3;

const ENDINGS: Record<Outcome["reason"], string> = {
  completed: "finished",
  stopped: "was stopped",
  interrupted: "was interrupted by a restart of the server; send_message resumes it",
  failed: "failed",
  max_tokens: "ran out of output tokens",
  max_turns: "reached its limit of tool rounds; send_message lets it go on",
  refused: "refused the task",
  loop: "was stopped for repeating itself",
};

/** Where a sub-agent stands, written for its parent's model. `root` is the folder that it works in. */
export function reportOn({ head, turns }: SessionState, root: string): string {
  const turn = turns.at(-1);
  const name = `Sub-agent ${head.id} (${head.config.agentType}, "${head.title}")`;
  if (!turn) return `${name} has done nothing yet.`;
  const lines = turn.outcome ? ending(name, turn, turn.outcome) : progress(name, turn);
  const files = turn.changes?.files.map(({ path }) => path) ?? [];
  const more = (turn.changes?.total ?? 0) - files.length;
  if (files.length > 0) lines.push(`Changed: ${files.join(", ")}${more > 0 ? ` and ${more} more` : ""}`);
  if (head.ownFolder === "empty") lines.push(`Its files are in ${root}.`);
  if (head.ownFolder === "copy")
    lines.push(`It works in a copy, ${root}. Its changes reach your folder only when the user merges them back.`);
  if (head.costUsd !== null) lines.push(`Cost: $${head.costUsd.toFixed(4)}`);
  return lines.join("\n");
}

function ending(name: string, { result, parts }: Turn, outcome: Outcome): string[] {
  const lastWords = parts.slice(parts.findLastIndex(({ type }) => type === "tool") + 1);
  const text = result?.summary ?? lastWords.map((part) => (part.type === "text" ? part.text : "")).join("");
  const clipped =
    text.length > MAX_REPORT_CHARS ? `${sliceWhole(text, 0, MAX_REPORT_CHARS)}\n[The rest is left out.]` : text;
  const gaveUp = outcome.reason === "completed" && result?.status === "failure";
  return [
    `${name} ${gaveUp ? "could not do its task" : ENDINGS[outcome.reason]}.`,
    outcome.reason === "failed" && `Error: ${outcome.failure.message}`,
    clipped.trim(),
    result?.error && `Error: ${result.error}`,
    result?.artifactPath && `Artifact: ${result.artifactPath}`,
  ].flatMap((line) => line || []);
}

function progress(name: string, { parts, startedAt }: Turn): string[] {
  const request = parts.find(isOpenRequest);
  const calls = parts.flatMap((part) => (part.type === "tool" ? [part.title] : []));
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  return [
    `${name} has been working for ${seconds} s.`,
    request && `It waits for the user to ${request.type === "permission" ? `approve: ${request.title}` : "answer"}.`,
    calls.length > 0 && `Latest of ${calls.length} tool calls: ${calls.slice(-RECENT_TOOL_CALLS).join("; ")}`,
  ].flatMap((line) => line || []);
}
