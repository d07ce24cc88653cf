import { EventEmitter, once } from "node:events";
import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import { isRecord } from "@/lib/is-record";
import type { AgentHost, TextChange } from "@/server/agents/types";
import type { Profile } from "./profiles/types";
import { type Call, mergeCall, toToolUpdate } from "./tool-calls";

/** Agents retry a failing provider without a word, some of them for minutes. */
const SILENCE_MS = 10_000;
const INPUT_WAIT_MS = 5_000;
const MAX_STREAMED_OUTPUT_CHARS = 200_000;

/** One running prompt: passes the agent's updates on, and keeps what its requests refer back to. */
export class Turn {
  /** The calls that have not finished. */
  readonly calls = new Map<string, Call>();
  /** The files that may be written, each with the change that was shown for it. */
  readonly approvedWrites = new Map<string, TextChange | null>();
  /** Whether the model has answered at all. */
  answered = false;
  refusedSomething = false;
  /** The newest point in the agent's history. */
  point: string | null = null;
  /** The error text of an agent that reports a failed turn as a success. */
  failure: string | null = null;
  /** Held back, so that the reason for a failure is shown once, on its card. */
  errorText: string | null = null;
  readonly #outputs = new Map<string, string>();
  /** Emits the id of a call when its input is told. */
  readonly #inputs = new EventEmitter().setMaxListeners(0);
  readonly #silence: NodeJS.Timeout;
  #progress = false;

  constructor(
    private readonly agent: { name: string; profile: Profile; root: string; host: AgentHost },
    readonly signal: AbortSignal,
  ) {
    this.#silence = setTimeout(() => {
      if (this.calls.size === 0)
        this.#showProgress(`${agent.name} is still waiting for its model, which may be slow, rate-limited or down`);
    }, SILENCE_MS);
  }

  receive(update: SessionUpdate): void {
    const { host, profile } = this.agent;
    if (profile.reportsFailure?.(update)) this.failure ??= "";
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
      case "agent_thought_chunk": {
        const { content, messageId } = update;
        const said = content.type === "text" ? content.text : content.type === "resource_link" ? content.uri : "";
        const text = profile.noise ? said.replace(profile.noise, "") : said;
        if (!text) return;
        this.#releaseErrorText();
        if (profile.errorText?.test(text)) {
          this.errorText = text;
          return;
        }
        if (this.failure !== null) {
          this.failure += text;
          return;
        }
        this.#heard();
        const type = update.sessionUpdate === "agent_message_chunk" ? "text" : "thought";
        host.emit({ type, text, messageId: messageId ?? undefined });
        return;
      }
      case "tool_call":
      case "tool_call_update":
        this.#heard();
        this.updateCall(update);
        return;
      case "plan":
        host.emit({ type: "plan", entries: update.entries.map(({ content, status }) => ({ content, status })) });
        return;
      case "notice": {
        const text = [update.title, update.description].filter(Boolean).join(": ");
        host.emit({ type: "notice", level: update.severity === "info" ? "info" : "warning", text });
        return;
      }
      case "cursor_update":
        // A turn that was cut short may have only a point before its own message, which would forget it.
        this.point = this.answered && update.anchor?.position !== "before" ? update.cursorId : null;
    }
  }

  updateCall(update: ToolCallUpdate): void {
    const call = mergeCall(this.calls.get(update.toolCallId), update);
    const card = toToolUpdate(this.agent.root, call, update);
    const delta = update._meta?.terminal_output_delta;
    if (isRecord(delta) && typeof delta.data === "string") {
      card.output = ((this.#outputs.get(call.id) ?? "") + delta.data).slice(-MAX_STREAMED_OUTPUT_CHARS);
      this.#outputs.set(call.id, card.output);
    }
    if (update.status === "completed" || update.status === "failed") {
      this.calls.delete(call.id);
      this.#outputs.delete(call.id);
    } else {
      this.calls.set(call.id, call);
    }
    if (Object.keys(card).length > 1) this.agent.host.emit({ type: "tool", call: card });
    if (Object.keys(call.input).length > 0) this.#inputs.emit(`told ${call.id}`);
  }

  /** Waits a moment for the update that holds a call's input. */
  async inputOf(callId: string): Promise<void> {
    await once(this.#inputs, `told ${callId}`, { signal: AbortSignal.timeout(INPUT_WAIT_MS) }).catch(() => {});
  }

  end(failed: boolean): void {
    if (!failed) this.#releaseErrorText();
    clearTimeout(this.#silence);
    if (this.#progress) this.#showProgress(null);
  }

  #releaseErrorText(): void {
    if (this.errorText !== null) this.agent.host.emit({ type: "text", text: this.errorText });
    this.errorText = null;
  }

  #heard(): void {
    this.answered = true;
    this.#silence.refresh();
    if (this.#progress) this.#showProgress(null);
  }

  #showProgress(text: string | null): void {
    this.#progress = text !== null;
    this.agent.host.emit({ type: "progress", text });
  }
}
