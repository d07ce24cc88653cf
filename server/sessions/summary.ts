import { attachmentLabel } from "@/lib/attachments";
import type { SessionConfig } from "@/lib/session/inputs";
import { isOpenRequest } from "@/lib/session/reducer";
import type { SessionHead, SessionState, SessionSummary, Turn, UserMessage } from "@/lib/session/types";

const MAX_TITLE_CHARS = 80;

export function newHead(id: string, workspaceId: string, config: SessionConfig): SessionHead {
  const now = Date.now();
  return {
    id,
    workspaceId,
    title: "",
    named: false,
    archived: false,
    createdAt: now,
    activeAt: now,
    config,
    phase: "idle",
    progress: null,
    queue: [],
    queuePaused: false,
    turnCount: 0,
    redoCount: 0,
    promptedTurnId: null,
    plan: [],
    contextWindow: null,
    costUsd: null,
    commands: [],
    models: [],
  };
}

export function openTurn({ turns }: SessionState): Turn | null {
  const last = turns.at(-1);
  return last && last.outcome === null ? last : null;
}

export function summarize(state: SessionState): SessionSummary {
  const { id, workspaceId, title, archived, activeAt, config, parentId, comparisonId, ownFolder } = state.head;
  const summary = {
    id,
    workspaceId,
    title,
    archived,
    activeAt,
    config,
    runId: state.head.runId,
    status: statusOf(state),
  };
  if (!parentId && !comparisonId) return summary;
  const task = {
    createdAt: state.head.createdAt,
    costUsd: state.head.costUsd,
    ending: endingOf(state.turns.at(-1)),
    unreported: unreportedTurn(state) !== null,
  };
  return { ...summary, parentId, comparisonId, ownFolder, task };
}

function endingOf(turn: Turn | undefined): NonNullable<SessionSummary["task"]>["ending"] {
  if (!turn?.outcome) return null;
  if (turn.outcome.reason === "stopped") return "stopped";
  return turn.outcome.reason === "completed" && turn.result?.status !== "failure" ? "done" : "failed";
}

/** A sub-agent's last turn, if its parent is owed the outcome. It is not when a person ran or stopped the turn. */
export function unreportedTurn({ head, turns }: SessionState): Turn | null {
  const turn = turns.at(-1);
  if (!head.parentId || !turn?.outcome || turn.outcome.reason === "stopped" || turn.id === head.reportedTurnId)
    return null;
  return turn.result || turn.messages.some(({ fromSession }) => fromSession) ? turn : null;
}

function statusOf(state: SessionState): SessionSummary["status"] {
  const open = openTurn(state);
  if (open) return open.parts.some(isOpenRequest) ? "waiting" : "working";
  const reason = state.turns.at(-1)?.outcome?.reason;
  return reason === "failed" || reason === "interrupted" ? "failed" : "idle";
}

export function asTitle(text: string): string {
  const line =
    text
      .trim()
      .slice(0, MAX_TITLE_CHARS * 4)
      .split("\n", 1)[0] ?? "";
  const characters = [...line.replace(/\s+/g, " ").trim()];
  return characters.length > MAX_TITLE_CHARS
    ? `${characters.slice(0, MAX_TITLE_CHARS - 1).join("")}…`
    : characters.join("");
}

/** A title to go by until the agent writes one. */
export function titleFrom({ visibility, text, attachments: [first] }: UserMessage): string {
  if (visibility !== "visible") return "";
  return asTitle(text.trim() || !first ? text : attachmentLabel(first));
}
