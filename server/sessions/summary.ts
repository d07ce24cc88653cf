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
  const { id, workspaceId, title, archived, activeAt, config } = state.head;
  return { id, workspaceId, title, archived, activeAt, config, status: statusOf(state) };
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
