import { applyUserPrompt } from "@/lib/agent-types/overrides";
import { asideText, isSlashCommand } from "@/lib/session/message";
import type { SessionHead, Turn, UserMessage } from "@/lib/session/types";
import type { PromptPart } from "@/server/agents/types";
import type { BuiltPrompt, Prompts } from "@/server/prompts/types";
import type { Lease } from "./agent-slot";
import type { SessionStore } from "./store";
import { recap } from "./transcript";

/** `userPrompt` is a request's template for the text. Mentions are looked for before it is applied. */
export async function buildMessages(
  prompts: Prompts,
  workspaceId: string,
  messages: UserMessage[],
  userPrompt: string | null = null,
): Promise<BuiltPrompt> {
  const plain = messages.map((message) => ({ ...message, text: asideText(message.text) ?? message.text }));
  const typed = plain.filter(({ fromSession }) => !fromSession);
  const built = await prompts.build(workspaceId, typed);
  // A mention reads a file without the guard, so those in an agent's text stay text.
  const relayed = plain.flatMap(({ fromSession, text }) => (fromSession ? [{ type: "text" as const, text }] : []));
  const { warnings } = built;
  const parts = [...built.parts, ...relayed];
  const [first, ...rest] = parts;
  if (!userPrompt || typed.length === 0) return { parts, warnings };
  const text = applyUserPrompt(userPrompt, first?.type === "text" ? first.text : "");
  return { parts: [{ type: "text", text }, ...(first?.type === "text" ? rest : parts)], warnings };
}

export interface LeadIn {
  parts: PromptPart[];
  /** Whether the agent has the rules, and all earlier turns, once it has read this. */
  primed: boolean;
  caughtUp: boolean;
  /** Tells people that the agent works from a transcript and not its own memory. */
  notice: string | null;
}

/** What goes ahead of a turn's messages: the rules and briefings if the agent has not had them, and the turns it has missed. */
export async function leadIn(
  prompts: Prompts,
  store: SessionStore,
  head: SessionHead,
  turn: Turn,
  lease: Lease,
  brief: () => Promise<(string | null)[]>,
): Promise<LeadIn> {
  const behind = lease.knows < turn.index;
  // Text ahead of a slash command stops agents from running it.
  if (isSlashCommand(turn.messages[0]?.text ?? "", head.commands)) {
    return { parts: [], primed: lease.primed, caughtUp: !behind, notice: null };
  }
  const preamble = lease.primed ? null : await prompts.preamble(head.workspaceId, lease.guidance);
  const briefings = lease.primed ? [] : await brief();
  const missed = behind
    ? await recap(
        lease.knows === 0
          ? store.turnsBackFrom(head.id, turn.index)
          : (await store.turns(head.id, lease.knows, turn.index)).reverse(),
      )
    : null;
  return {
    parts: [preamble, ...briefings, missed].flatMap((text) => (text ? [{ type: "text" as const, text }] : [])),
    primed: true,
    caughtUp: true,
    notice: lease.knows === 0 && lease.basis ? restartNotice(lease) : null,
  };
}

function restartNotice({ backend, basis }: Lease): string {
  return basis?.context?.backend === backend.id
    ? `${backend.name} was started afresh from the kept history.`
    : `Handed over to ${backend.name}, with the conversation so far.`;
}
