import type { SessionEvent } from "./events";
import type { Part, RequestPart, SessionHead, SessionState, Turn, TurnUsage } from "./types";

/** Folds one event in. Whatever the event does not touch keeps its identity, so views can skip it. */
export function reduce(state: SessionState, event: SessionEvent): SessionState {
  return { seq: state.seq + 1, head: reduceHead(state.head, event), turns: reduceTurns(state, event) };
}

export function isOpenRequest(part: Part): part is RequestPart {
  return (part.type === "permission" || part.type === "question") && part.resolution === null;
}

function reduceHead(head: SessionHead, event: SessionEvent): SessionHead {
  switch (event.type) {
    case "head_changed":
      return { ...head, ...event.patch };
    case "message_queued":
      return { ...head, queue: [...head.queue, event.message], activeAt: event.message.at };
    case "queued_message_edited":
      return { ...head, queue: head.queue.map((m) => (m.id === event.id ? { ...m, text: event.text } : m)) };
    case "messages_dequeued":
      return dequeue(head, event.ids);
    case "turn_started":
      return {
        ...dequeue(
          head,
          event.messages.map((message) => message.id),
        ),
        config: event.messages[0]?.config ?? head.config,
        phase: "starting",
        archived: false,
        activeAt: event.at,
        turnCount: head.turnCount + 1,
        redoCount: 0,
      };
    case "usage_added":
      return { ...head, costUsd: addCost(head.costUsd, event.usage.costUsd) };
    case "turn_ended": {
      const cutShort = ["stopped", "failed", "interrupted"].includes(event.outcome.reason);
      const queuePaused = head.queue.length > 0 && (head.queuePaused || cutShort);
      return { ...head, phase: "idle", progress: null, queuePaused };
    }
    case "turns_undone":
      return {
        ...head,
        turnCount: event.fromIndex,
        redoCount: head.redoCount + head.turnCount - event.fromIndex,
        plan: [],
        contextWindow: null,
      };
    case "turn_restored":
      return { ...head, turnCount: head.turnCount + 1, redoCount: head.redoCount - 1 };
    default:
      return head;
  }
}

function dequeue(head: SessionHead, ids: string[]): SessionHead {
  const queue = head.queue.filter((message) => !ids.includes(message.id));
  return { ...head, queue, queuePaused: head.queuePaused && queue.length > 0 };
}

function reduceTurns({ head, turns }: SessionState, event: SessionEvent): Turn[] {
  switch (event.type) {
    case "turn_started":
      return [
        ...turns,
        {
          id: event.id,
          index: head.turnCount,
          messages: event.messages,
          config: event.messages[0]?.config ?? head.config,
          startedAt: event.at,
          endedAt: null,
          parts: [],
          outcome: null,
          usage: null,
          changes: null,
          context: null,
        },
      ];
    case "turns_undone":
      return turns.filter((turn) => turn.index < event.fromIndex);
    case "turn_restored":
      return [...turns, event.turn];
    default: {
      const last = turns.at(-1);
      if (!last) return turns;
      const next = reduceTurn(last, event);
      return next === last ? turns : turns.with(-1, next);
    }
  }
}

function reduceTurn(turn: Turn, event: SessionEvent): Turn {
  switch (event.type) {
    case "text_appended": {
      const last = turn.parts.at(-1);
      const continues = last?.id === event.partId && last.type === event.partType;
      const text = continues ? last.text + event.text : event.text;
      const part = { type: event.partType, id: event.partId, text };
      return { ...turn, parts: continues ? turn.parts.with(-1, part) : [...turn.parts, part] };
    }
    case "part_set": {
      const at = turn.parts.findLastIndex((part) => part.id === event.part.id);
      return { ...turn, parts: at < 0 ? [...turn.parts, event.part] : turn.parts.with(at, event.part) };
    }
    case "task_completed":
      return { ...turn, result: event.result };
    case "usage_added":
      return { ...turn, usage: addUsage(turn.usage, event.usage) };
    case "turn_ended": {
      const { outcome, context, changes, at } = event;
      return { ...turn, outcome, context, changes, endedAt: at, parts: turn.parts.map(settle) };
    }
    default:
      return turn;
  }
}

/** Nothing stays open once its turn is over, whatever the agent left unsaid. */
function settle(part: Part): Part {
  if (isOpenRequest(part)) return { ...part, resolution: "cancelled" };
  if (part.type === "tool" && (part.status === "pending" || part.status === "running")) {
    return { ...part, status: "cancelled" };
  }
  return part;
}

function addUsage(sum: TurnUsage | null, usage: TurnUsage): TurnUsage {
  if (!sum) return usage;
  return {
    inputTokens: sum.inputTokens + usage.inputTokens,
    outputTokens: sum.outputTokens + usage.outputTokens,
    costUsd: addCost(sum.costUsd, usage.costUsd),
  };
}

function addCost(a: number | null, b: number | null): number | null {
  return a === null && b === null ? null : (a ?? 0) + (b ?? 0);
}
