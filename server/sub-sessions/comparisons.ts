import { nanoid } from "nanoid";
import { AppError } from "@/lib/errors";
import type { MergeBackResult } from "@/lib/git/types";
import type { MessageInput, SessionConfig } from "@/lib/session/inputs";
import type { CopyChanges } from "@/lib/session/sub-agents";
import type { Author, SessionSummary } from "@/lib/session/types";
import type { Deps } from "@/server/services";
import { DEFAULT_AGENT_TYPE } from "@/server/sessions/recipes";
import type { Session } from "@/server/sessions/session";
import type { Folders } from "./folders";

const MAX_REPLY_CHARS = 2000;

/** What a session in a copy has done. */
export interface Work {
  changes: CopyChanges;
  /** The length of its ended turns, with the time that they waited for people. */
  durationMs: number;
  tokens: number;
  /** The last thing it said, or why it failed. */
  reply: string;
}

/** One prompt, given to several agents that each work in a copy. */
export class Comparisons {
  constructor(
    private readonly deps: Deps<"sessions" | "agentTypes" | "workspaces">,
    private readonly folders: Folders,
  ) {}

  /** Resolves with the comparison's id once every agent has the prompt. If one cannot be given it, none is left. */
  async start(
    workspaceId: string,
    message: Pick<MessageInput, "text" | "attachments">,
    configs: SessionConfig[],
    author: Author,
  ): Promise<string> {
    const { sessions, agentTypes } = this.deps;
    for (const config of configs)
      agentTypes.configFor(agentTypes.recipe(config.agentType ?? DEFAULT_AGENT_TYPE), config);
    const comparisonId = nanoid();
    const copies: string[] = [];
    try {
      while (copies.length < configs.length) copies.push(await this.folders.make("copy", workspaceId));
      for (const [at, copy] of copies.entries()) {
        const session = await sessions.openOrCreate({ workspaceId: copy, sessionId: nanoid(), config: configs[at] });
        session.log.patch({ comparisonId, ownFolder: "copy" });
        await session.send({ ...message, id: nanoid(), visibility: "visible" }, author);
      }
    } catch (error) {
      for (const copy of copies) await this.#discard(copy);
      throw error;
    }
    return comparisonId;
  }

  async workOf(session: Session): Promise<Work> {
    const [changes, turns] = await Promise.all([this.folders.changes(session.head.workspaceId), session.allTurns()]);
    const last = turns.at(-1);
    const said = last?.parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).at(-1);
    const reply = last?.outcome?.reason === "failed" ? last.outcome.failure.message : (last?.result?.summary ?? said);
    return {
      changes,
      durationMs: turns.reduce((sum, { startedAt, endedAt }) => sum + ((endedAt ?? startedAt) - startedAt), 0),
      tokens: turns.reduce((sum, { usage }) => sum + (usage ? usage.inputTokens + usage.outputTokens : 0), 0),
      reply: (reply ?? "").slice(0, MAX_REPLY_CHARS),
    };
  }

  /** Merges a session's copy. The sessions it was compared with are discarded, unless there are conflicts. */
  async keep(session: Session): Promise<MergeBackResult> {
    const { id, workspaceId, title, comparisonId } = session.head;
    const result = await this.folders.merge(workspaceId, title || "Changes in a copy");
    if (result.state === "conflicts" || !comparisonId) return result;
    for (const other of this.#members(comparisonId)) if (other.id !== id) await this.#discard(other.workspaceId);
    return result;
  }

  async discardAll({ head: { comparisonId } }: Session): Promise<void> {
    if (!comparisonId) throw new AppError("bad_request", "This session is not part of a comparison.");
    for (const { workspaceId } of this.#members(comparisonId)) await this.#discard(workspaceId);
  }

  #members(comparisonId: string): SessionSummary[] {
    return this.deps.sessions.all().filter((session) => session.comparisonId === comparisonId);
  }

  /** A copy goes with every session in it. */
  async #discard(copy: string): Promise<void> {
    const { sessions } = this.deps;
    for (const { id, workspaceId } of sessions.all()) {
      if (workspaceId === copy && sessions.has(id)) await sessions.delete(await sessions.open(id));
    }
    if (this.folders.has(copy)) await this.folders.discard(copy);
  }
}
