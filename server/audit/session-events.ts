import { z } from "zod";
import type { AuditOutcome } from "@/lib/audit";
import type { SessionConfig } from "@/lib/session/inputs";
import type { ToolPart, ToolStatus, Turn } from "@/lib/session/types";
import type { Deps } from "@/server/services";

const OUTCOMES: Record<Exclude<ToolStatus, "pending">, AuditOutcome> = {
  running: "started",
  completed: "ok",
  failed: "failed",
  cancelled: "stopped",
};
const APPROVALS = { allow: "permission.allowed", allow_always: "permission.always", reject: "permission.rejected" };
const BLOCKED = "Blocked: ";

/** Records the commands and approvals of every session, whichever interface drives it. It reads no message's text. */
export function auditSessions({ audit, sessions }: Deps<"audit" | "sessions">): void {
  /** For each running turn, by session, what has been recorded of each command. */
  const turns = new Map<string, Map<string, { id: string; seen: string }>>();

  sessions.onEvent(async ({ event, state: { head, turns: history } }) => {
    const turn = history.at(-1);
    if (!turn) return;
    const where = { workspaceId: head.workspaceId, sessionId: head.id, actor: turn.messages[0]?.author };
    if (event.type === "turn_ended") turns.delete(head.id);
    // A script sets the agent, model and mode with the message itself.
    if (event.type === "turn_started" && turn.messages.some(({ config }) => config)) {
      const before = history.at(-2)?.config;
      const detail = describeConfig(turn.config);
      if (!before || describeConfig(before) !== detail || before.recipeId !== turn.config.recipeId)
        audit.record({ ...where, kind: "config", action: "sessions.configure", detail });
    }
    if (event.type !== "part_set") return;

    const { part } = event;
    if (part.type === "permission" && part.resolution && part.resolution !== "cancelled") {
      const { answer, by } = part.resolution;
      if (answer.kind === "reply") return;
      const isCommand = turn.parts.some(
        (it) => it.type === "tool" && it.id === part.toolCallId && it.kind === "execute",
      );
      audit.record({
        ...where,
        kind: "approval",
        action: APPROVALS[answer.kind],
        actor: by,
        target: isCommand ? part.detail : part.title,
        detail: answer.kind === "allow_always" ? (part.always ?? "") : part.reason,
      });
    }
    if (part.type === "notice" && part.text.startsWith(BLOCKED)) {
      const target = part.text.slice(BLOCKED.length);
      audit.record({ ...where, kind: "approval", action: "guard.blocked", outcome: "refused", target });
    }
    if (part.type !== "tool" || part.kind !== "execute" || part.status === "pending") return;

    const commands = turns.get(head.id) ?? new Map<string, { id: string; seen: string }>();
    turns.set(head.id, commands);
    const outcome = wasRefused(turn, part) ? "refused" : OUTCOMES[part.status];
    const target = commandOf(part.input?.text) ?? part.title;
    const known = commands.get(part.id);
    const seen = `${outcome} ${target}`;
    if (known?.seen === seen) return;
    const entry = { ...where, kind: "command", action: "agent.command", outcome } as const;
    const detail = describeConfig(turn.config);
    const id = audit.record({ ...entry, id: known?.id, target, detail });
    commands.set(part.id, { id, seen });
    // The session's log holds only the start of a long command.
    if (part.input?.blob) {
      const whole = await (await sessions.open(head.id)).blob(part.input.blob);
      audit.record({ ...entry, id, target: commandOf(whole), detail });
    }
  });
}

function describeConfig({ backend, model, mode, agentType }: SessionConfig): string {
  return Object.entries({ backend, model, mode, agentType })
    .flatMap(([key, value]) => (value ? `${key}: ${value}` : []))
    .join(", ");
}

const withCommand = z.object({ command: z.string() });

/** A tool's input is the command itself, or the JSON that the model wrote. */
function commandOf(input: string | undefined): string | undefined {
  try {
    return withCommand.parse(JSON.parse(input ?? "")).command;
  } catch {
    return input || undefined;
  }
}

function wasRefused({ parts }: Turn, call: ToolPart): boolean {
  if (call.status === "completed" || call.status === "running") return false;
  const next = parts[parts.findIndex(({ id }) => id === call.id) + 1];
  return (
    (next?.type === "notice" && next.text.startsWith(BLOCKED)) ||
    parts.some(
      (part) =>
        part.type === "permission" &&
        part.toolCallId === call.id &&
        part.resolution !== "cancelled" &&
        part.resolution?.answer.kind === "reject",
    )
  );
}
