import type { ContentBlock, SessionUpdate, Usage } from "@agentclientprotocol/sdk/unstable";
import { isSlashCommand } from "@/lib/session/message";
import type { ModelChoice, SlashCommand, TurnUsage } from "@/lib/session/types";
import type { PromptPart } from "@/server/agents/types";
import type { Conversation } from "./conversation";

const COMPARED_CHARS = 20;

function squeezed(text: string): string {
  return text.replace(/\s+/g, "");
}

/** What an agent says about the session as a whole: its commands, models, title and spending. */
export class SessionFacts {
  /** The session's cost as the agent last stated it, and how much of that was already passed on. */
  #cost: number | null = null;
  countedCost = 0;
  #commands: SlashCommand[] = [];
  #models = "";
  /** The start of the first message. */
  #opening: string | null = null;

  constructor(private readonly conversation: Conversation) {}

  receive(update: SessionUpdate): void {
    const { host } = this.conversation;
    if (update.sessionUpdate === "available_commands_update") {
      this.#commands = update.availableCommands.map(({ name, description, input }) => ({
        name,
        description,
        hint: input?.hint,
      }));
      host.emit({ type: "commands", commands: this.#commands });
    } else if (update.sessionUpdate === "usage_update") {
      if (update.size > 0) host.emit({ type: "context_window", used: update.used, size: update.size });
      if (update.cost?.currency === "USD") this.#cost = update.cost.amount;
    } else if (update.sessionUpdate === "session_info_update" && update.title && this.#opening !== null) {
      // Until it has a real title, an agent repeats the first message, unseen rules and all.
      const start = squeezed(update.title).slice(0, COMPARED_CHARS);
      if (!this.#opening.includes(start)) host.emit({ type: "title", title: update.title });
    }
  }

  showModels(models: ModelChoice[]): void {
    if (models.length === 0 || JSON.stringify(models) === this.#models) return;
    this.#models = JSON.stringify(models);
    this.conversation.host.emit({ type: "models", models });
    this.conversation.rememberModels(models);
  }

  isCommand([first]: PromptPart[]): boolean {
    return first?.type === "text" && isSlashCommand(first.text, this.#commands);
  }

  turnStarted(prompt: ContentBlock[]): void {
    const text = prompt.map((block) => (block.type === "text" ? block.text.slice(0, 2000) : "")).join("");
    this.#opening ??= squeezed(text);
  }

  /** Returns what the agent says that the turn spent. */
  turnEnded(usage: Usage | null | undefined): TurnUsage | null {
    if (this.#cost !== null && this.#cost < this.countedCost) this.countedCost = 0;
    const costUsd = this.#cost === null ? null : this.#cost - this.countedCost;
    this.countedCost = this.#cost ?? this.countedCost;
    if (!usage && !costUsd) return null;
    const inputTokens = (usage?.inputTokens ?? 0) + (usage?.cachedReadTokens ?? 0) + (usage?.cachedWriteTokens ?? 0);
    const spent = { inputTokens, outputTokens: usage?.outputTokens ?? 0, costUsd };
    this.conversation.host.emit({ type: "usage", usage: spent });
    return spent;
  }
}
