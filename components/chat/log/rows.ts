import { isOpenRequest } from "@/lib/session/reducer";
import type { Part, Turn, UserMessage } from "@/lib/session/types";

/** The unit of virtualisation. It is a part rather than a turn, since one turn can hold thousands. */
export type Row = { key: string } & (
  | { type: "message"; message: UserMessage }
  | { type: "part"; part: Part; live: boolean }
  | { type: "handover"; backend: string }
  | { type: "ending"; turn: Turn }
);

const rowsByTurn = new WeakMap<Turn, Row[]>();

export function rowsOf(turns: Turn[]): Row[] {
  const rows: Row[] = [];
  let backend: string | undefined;
  for (const turn of turns) {
    const own = rowsByTurn.get(turn) ?? turnRows(turn);
    rowsByTurn.set(turn, own);
    if (own.length === 0) continue;
    if (backend && backend !== turn.config.backend) {
      rows.push({ type: "handover", key: `${turn.id}/handover`, backend: turn.config.backend });
    }
    backend = turn.config.backend;
    for (const row of own) rows.push(row);
  }
  return rows;
}

export function isShown(message: UserMessage): boolean {
  return message.visibility === "visible";
}

function turnRows(turn: Turn): Row[] {
  const rows = turn.messages
    .filter(isShown)
    .map((message): Row => ({ type: "message", key: `${turn.id}/message/${message.id}`, message }));
  // An open request shows its call in full, so the call's own card waits for the answer.
  const awaitingApproval = new Set(
    turn.parts.filter(isOpenRequest).map((part) => (part.type === "permission" ? part.toolCallId : null)),
  );
  const last = turn.parts.at(-1);
  for (const part of turn.parts) {
    if (isBlank(part) || (part.type === "tool" && awaitingApproval.has(part.id))) continue;
    rows.push({ type: "part", key: `${turn.id}/part/${part.id}`, part, live: !turn.outcome && part === last });
  }
  if (turn.outcome && (rows.length > 0 || turn.outcome.reason !== "completed")) {
    rows.push({ type: "ending", key: `${turn.id}/ending`, turn });
  }
  return rows;
}

function isBlank(part: Part): boolean {
  if (part.type === "aside") return !isShown(part.message);
  return (part.type === "text" || part.type === "thought") && !/\S/.test(part.text);
}
