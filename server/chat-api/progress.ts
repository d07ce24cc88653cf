import { AppError } from "@/lib/errors";
import type { Outcome, Part, SessionHead, SessionState, ToolPart, Turn } from "@/lib/session/types";
import type { Session } from "@/server/sessions/session";

export interface ProgressEvent {
  /** A place in the turn, `turn:part:character`. It stays valid after the turn is folded and after a restart. */
  id: string;
  messageType: "sessionPromptStart" | "agentSessionUpdate" | "sessionPromptEnd";
  subType: string;
  data: Record<string, unknown>;
}

const END = "end";
const END_REASONS: Record<
  Exclude<Outcome["reason"], "failed" | "interrupted">,
  [subType: string, reason: string, description: string]
> = {
  completed: ["end_turn", "EndTurn", "The turn is complete."],
  stopped: ["cancelled", "Cancelled", "The turn was stopped."],
  max_tokens: ["max_tokens", "MaxTokens", "The reply reached the model's output limit."],
  max_turns: ["max_turn_requests", "MaxTurnRequests", "The turn reached its limit of tool rounds."],
  loop: ["max_turn_requests", "MaxTurnRequests", "The agent was repeating itself."],
  refused: ["refusal", "Refusal", "The model refused."],
};
const TOOL_STATUS = {
  pending: "pending",
  running: "in_progress",
  completed: "completed",
  failed: "failed",
  cancelled: "failed",
};

export function isFinalEventId(id: string | undefined): boolean {
  return id?.endsWith(`:${END}`) ?? false;
}

/**
 * One turn from its start, or from `after`, to its end: that of `messageId` once it begins, or else the latest.
 * Text comes exactly once. A tool call's state may come again after a resume.
 */
export async function* progressOf(
  session: Session,
  options: { after?: string; messageId?: string; signal: AbortSignal },
): AsyncGenerator<ProgressEvent> {
  const [resumedTurn, part = "0", offset = "0"] = options.after?.split(":") ?? [];
  const isWanted = (turn: Turn): boolean =>
    resumedTurn
      ? turn.id === resumedTurn
      : !options.messageId || turn.messages.some(({ id }) => id === options.messageId);
  let reader: TurnReader | null = null;
  for await (const { update } of session.log.watch(null, options.signal)) {
    if (update.type === "deleted") throw new AppError("not_found", "The session was deleted.");
    const state = session.log.stored;
    const followed: string | undefined = reader?.turnId;
    const turn = await findTurn(session, state, followed ? ({ id }) => id === followed : isWanted);
    if (!turn) {
      if (!reader && !resumedTurn && state.head.queue.some(({ id }) => id === options.messageId)) continue;
      if (reader || resumedTurn || options.messageId)
        throw new AppError("not_found", "That request was removed from the queue, or its turn was undone.");
      const [subType, reason] = END_REASONS.completed;
      return yield {
        id: `:${END}`,
        messageType: "sessionPromptEnd",
        subType,
        data: { reason, description: "The session has no turn." },
      };
    }
    reader ??= new TurnReader(turn.id, resumedTurn ? { part: Number(part) || 0, offset: Number(offset) || 0 } : null);
    yield* reader.read(turn, state.head, options.messageId);
    if (turn.outcome) return;
  }
}

async function findTurn(
  session: Session,
  { turns }: SessionState,
  isWanted: (turn: Turn) => boolean,
): Promise<Turn | undefined> {
  const recent = turns.findLast(isWanted);
  const queued = session.log.stored.head.queue.length > 0;
  return recent ?? (queued || !turns[0]?.index ? undefined : (await session.allTurns()).findLast(isWanted));
}

/** Turns the growth of one turn into events. */
class TurnReader {
  readonly #sent = new Map<string, unknown>();

  constructor(
    readonly turnId: string,
    /** The first part not wholly sent, and how much of its text is. Null before the start. */
    private at: { part: number; offset: number } | null,
  ) {}

  *read(turn: Turn, head: SessionHead, messageId: string | undefined): Generator<ProgressEvent> {
    const requestIds = turn.messages.flatMap(({ requestId }) => requestId ?? []);
    const request_id = turn.messages.find(({ id }) => id === messageId)?.requestId ?? requestIds[0];
    const at = this.at ?? { part: 0, offset: 0 };
    const event = (
      subType: string,
      data: object,
      messageType: ProgressEvent["messageType"] = "agentSessionUpdate",
    ): ProgressEvent => ({
      id: `${turn.id}:${messageType === "sessionPromptEnd" ? END : `${at.part}:${at.offset}`}`,
      messageType,
      subType,
      data: { ...(messageType === "agentSessionUpdate" && { sessionUpdate: subType }), ...data, request_id },
    });
    if (!this.at) yield event("prompt_start", { request_ids: requestIds }, "sessionPromptStart");
    this.at = at;

    for (const [index, part] of turn.parts.entries()) {
      const isNew = index >= at.part;
      if (part.type === "text" || part.type === "thought") {
        const text = isNew ? part.text.slice(index === at.part ? at.offset : 0) : "";
        if (!text) continue;
        Object.assign(at, { part: index, offset: part.text.length });
        yield event(part.type === "text" ? "agent_message_chunk" : "agent_thought_chunk", {
          content: { type: "text", text },
        });
      } else if (this.#changed(part.id, part)) {
        if (isNew) Object.assign(at, { part: index + 1, offset: 0 });
        const described = describe(part, isNew);
        if (described) yield event(...described);
      }
    }
    const isLatest = turn.index === head.turnCount - 1;
    if (head.commands.length > 0 && isLatest && this.#changed("commands", head.commands)) {
      const availableCommands = head.commands.map(({ name, description, hint }) => ({
        name,
        description,
        input: hint ? { hint } : null,
      }));
      yield event("available_commands_update", { availableCommands });
    }
    if (head.plan.length > 0 && isLatest && this.#changed("plan", head.plan)) {
      yield event("plan", { entries: head.plan.map((entry) => ({ ...entry, priority: "medium" })) });
    }
    if (turn.outcome) {
      const [subType, data] = describeEnd(turn.outcome);
      yield event(
        subType,
        { ...data, usage: turn.usage, changed_files: turn.changes?.files ?? [] },
        "sessionPromptEnd",
      );
    }
  }

  /** The reducer keeps the identity of whatever an event did not touch. */
  #changed(key: string, value: unknown): boolean {
    if (this.#sent.get(key) === value) return false;
    this.#sent.set(key, value);
    return true;
  }
}

function describe(part: Part, isNew: boolean): [subType: string, data: object] | null {
  switch (part.type) {
    case "tool":
      return [isNew ? "tool_call" : "tool_call_update", toolCall(part)];
    case "permission":
    case "question":
      return [part.resolution ? "request_resolved" : `${part.type}_request`, part];
    case "aside":
      return isNew ? ["user_message_chunk", { content: { type: "text", text: part.message.text } }] : null;
    case "notice":
      return isNew ? ["notice", { level: part.level, text: part.text }] : null;
    default:
      return null;
  }
}

function toolCall({ id, title, kind, status, locations, input, output, diffs }: ToolPart): object {
  const texts = [output?.text, ...diffs.map(({ path, patch }) => `${path}\n${patch.text}`)].filter(Boolean);
  return {
    toolCallId: id,
    title,
    kind,
    status: TOOL_STATUS[status],
    locations,
    rawInput: input?.text,
    content: texts.map((text) => ({ type: "content", content: { type: "text", text } })),
  };
}

function describeEnd(outcome: Outcome): [subType: string, data: object] {
  if (outcome.reason === "failed") {
    const { kind, message, advice } = outcome.failure;
    return ["error", { code: "AGENT_ERROR", kind, message, advice }];
  }
  if (outcome.reason === "interrupted")
    return ["error", { code: "SERVICE_UNAVAILABLE", message: "The server went down during the turn." }];
  const [subType, reason, description] = END_REASONS[outcome.reason];
  return [subType, { reason, description }];
}
