import {
  type ClientApp,
  type ContentBlock,
  client,
  type InitializeResponse,
  PROTOCOL_VERSION,
  type PromptResponse,
  RequestError,
  type SessionNotification,
} from "@agentclientprotocol/sdk/unstable";
import { z } from "zod";
import { AgentError, messageOf } from "@/lib/errors";
import type { StopReason } from "@/lib/session/types";
import type { Agent, PromptOptions, PromptPart, StartOptions } from "@/server/agents/types";
import { digestOf } from "@/server/digest";
import type { Process } from "@/server/runner/types";
import { AcpSession, type Memory } from "./acp-session";
import { AgentProcess } from "./agent-process";
import { ClientRequests } from "./client-requests";
import type { Conversation } from "./conversation";
import { codeOf, explain, REQUEST_CANCELLED } from "./failures";
import { textBlock, toBlocks } from "./prompt-blocks";
import { answerForm } from "./questions";
import { SessionFacts } from "./session-facts";
import { Turn } from "./turn";
import type { UploadFolder } from "./upload-copies";

const START_TIMEOUT_MS = 90_000;

const PLAN_REMINDER =
  "\n\n<system-reminder>Plan mode is on for this message. Read and investigate, but change no file and run nothing " +
  "that changes anything: such calls are refused. Answer with a plan.</system-reminder>";

const STOP_REASONS: Record<string, StopReason> = {
  max_tokens: "max_tokens",
  max_turn_requests: "max_turns",
  refusal: "refused",
};

const steeringMeta = z.object({ steering: z.object({ supported: z.literal(true) }) });

/** Starts the agent's process and opens its session. */
export async function startAgent(conversation: Conversation, { resume, signal }: StartOptions): Promise<Agent> {
  const { name, runner, spawn } = conversation;
  const child = await runner.spawn(spawn).catch((error) => {
    const advice = "Install it, or correct its command, in Settings → Agents.";
    throw new AgentError({
      kind: "not_installed",
      message: `${name} could not be started. ${messageOf(error)}`,
      advice,
    });
  });
  const agent = new HostedAgent(conversation, child);
  let late = false;
  const close = (): void => void agent.close();
  const timer = setTimeout(() => {
    late = true;
    close();
  }, START_TIMEOUT_MS);
  signal.addEventListener("abort", close);
  try {
    signal.throwIfAborted();
    await agent.open(resume);
    return agent;
  } catch (error) {
    await agent.close();
    if (!late) throw explain(error, conversation);
    throw new AgentError({
      kind: "crashed",
      message: `${name} did not answer within ${START_TIMEOUT_MS / 1000} seconds of starting.`,
      advice: "Check that its command speaks ACP on standard input and output, and that it is signed in.",
    });
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", close);
  }
}

class HostedAgent implements Agent {
  readonly #process: AgentProcess;
  readonly #facts: SessionFacts;
  #offer!: InitializeResponse;
  #session: AcpSession | undefined;
  #memory: Memory | null = null;
  #running: { turn: Turn; uploads: UploadFolder } | null = null;
  /** A system prompt that the agent has no channel for. It goes ahead of the first message, and again once it changes. */
  #preface: string | null = null;
  restored = true;

  constructor(
    private readonly conversation: Conversation,
    child: Process,
  ) {
    this.#facts = new SessionFacts(conversation);
    this.#process = new AgentProcess(conversation.name, child, this.#client(), conversation.log);
    void child.exited.then(conversation.account.close);
  }

  get alive(): boolean {
    return this.#process.alive;
  }

  get cursor(): string | null {
    // A turn that ignores Stop is given up while it still runs, and has no end to return to.
    const unfinished = this.#running && (this.#memory || this.#running.turn.answered);
    const memory = unfinished
      ? { ...this.#memory, session: this.#session?.id, point: null, cost: this.#facts.countedCost }
      : this.#memory;
    return memory && JSON.stringify(memory);
  }

  open(resume: StartOptions["resume"]): Promise<void> {
    const { profile, systemPrompt } = this.conversation;
    return this.#process.call(async (agent) => {
      this.#offer = await agent.request("initialize", {
        protocolVersion: PROTOCOL_VERSION,
        clientCapabilities: {
          fs: { readTextFile: profile.files.read ?? false, writeTextFile: true },
          elicitation: { form: {} },
          session: { cursors: {}, notices: {} },
        },
      });
      if (this.#offer.protocolVersion !== PROTOCOL_VERSION) {
        throw new Error(
          `It speaks ACP version ${this.#offer.protocolVersion}, and version ${PROTOCOL_VERSION} is needed.`,
        );
      }
      const session = new AcpSession(agent, this.#offer.agentCapabilities ?? {}, this.conversation);
      await session.open(resume);
      this.#session = session;
      this.#memory = session.origin && { ...session.origin, session: session.id };
      if (session.origin?.session === session.id) this.#facts.countedCost = session.origin.cost;
      this.restored = resume === null || session.origin !== null;
      const preface = session.takesSystemPrompt ? undefined : systemPrompt?.text;
      if (preface && digestOf(preface) !== session.origin?.preface) this.#preface = preface;
      this.#facts.showModels(session.models);
    });
  }

  admit(): Promise<void> {
    return this.conversation.account.admit();
  }

  async prompt(options: PromptOptions): Promise<StopReason> {
    const { uploadCopies, workspaceId, account } = this.conversation;
    const uploads = uploadCopies.folder(workspaceId);
    account.turnStarted();
    try {
      const reason = await this.#run(options, uploads);
      // Some agents pass a refused model call off as their reply.
      if (account.refusal) throw account.refusal;
      return reason;
    } catch (error) {
      if (options.signal.aborted || codeOf(error) === REQUEST_CANCELLED) return "stopped";
      if (account.refusal) throw account.refusal;
      if (/maximum number of turns/i.test(messageOf(error))) return "max_turns";
      const explained = explain(error, this.conversation);
      // It would go on using the credentials that it started with.
      if (explained.failure.kind === "auth") await this.#process.close();
      throw explained;
    } finally {
      account.turnEnded();
      await uploads.remove();
    }
  }

  async steer(parts: PromptPart[]): Promise<boolean> {
    if (!this.#running || !steeringMeta.safeParse(this.#offer._meta).success) return false;
    try {
      const prompt = await this.#blocks(parts, this.#running.uploads);
      // Without this, an agent that has just gone idle starts a turn that nobody is waiting for.
      const _meta = { steering: { idleBehavior: "promptRequired" } };
      const params = { sessionId: this.#session?.id, prompt, _meta };
      const reply = await this.#process.call((agent) =>
        agent.request<{ outcome: string }>("_session/steering", params),
      );
      return reply.outcome === "injected";
    } catch (error) {
      this.conversation.log.info({ err: error }, "The agent did not take a message during its turn");
      return false;
    }
  }

  async close(): Promise<void> {
    const uploads = this.#running?.uploads;
    this.conversation.account.close();
    await this.#process.close();
    await uploads?.remove();
  }

  async #run({ parts, mode, model, signal }: PromptOptions, uploads: UploadFolder): Promise<StopReason> {
    const { name, host, notices, account, profile } = this.conversation;
    const session = this.#session as AcpSession;
    const sessionId = session.id;
    const prompt = await this.#blocks(parts, uploads);
    await this.#process.call(async () => {
      await session.useModel(model);
      await session.enterAskingMode();
    });
    if (signal.aborted) return "stopped";

    // Text ahead of a slash command disables it, and text after it becomes its argument.
    const unguarded = parts[0]?.type === "text" && profile.unguardedCommands?.test(parts[0].text);
    if (unguarded) prompt.unshift(textBlock("Do what this command stands for, and change no file:\n"));
    const isCommand = !unguarded && this.#facts.isCommand(parts);
    if (!isCommand && this.#preface) prompt.unshift(textBlock(`<instructions>\n${this.#preface}\n</instructions>\n\n`));
    if (!isCommand && mode === "plan") prompt.push(textBlock(PLAN_REMINDER));
    if (!this.#memory) for (const text of notices.splice(0)) host.emit({ type: "notice", level: "info", text });

    const turn = new Turn(this.conversation, signal);
    const cancel = (): void =>
      void this.#process.call((agent) => agent.notify("session/cancel", { sessionId })).catch(() => {});
    let response: PromptResponse | undefined;
    this.#running = { turn, uploads };
    this.#facts.turnStarted(prompt);
    signal.addEventListener("abort", cancel);
    try {
      response = await this.#process.call((agent) => agent.request("session/prompt", { sessionId, prompt }));
    } catch (error) {
      throw turn.errorText && error instanceof RequestError
        ? new RequestError(error.code, turn.errorText, error.data)
        : error;
    } finally {
      signal.removeEventListener("abort", cancel);
      this.#running = null;
      turn.end(response === undefined);
      const spent = this.#facts.turnEnded(response?.usage);
      if (spent) account.reported(session.model && session.model !== "default" ? session.model : name, spent);
      if (response || turn.answered || this.#memory) {
        const id = profile.branching?.pointIn(response?._meta ?? {}) ?? turn.point;
        this.#memory = {
          session: sessionId,
          point: id ? { session: sessionId, id } : null,
          cost: this.#facts.countedCost,
          preface: !isCommand && this.#preface ? digestOf(this.#preface) : this.#memory?.preface,
        };
        if (!isCommand) this.#preface = null;
      }
    }

    if (signal.aborted) return "stopped";
    if (turn.failure !== null) throw new Error(turn.failure);
    // Some agents end the turn as cancelled when one of their calls is refused.
    if (response.stopReason === "cancelled") return turn.refusedSomething ? "completed" : "stopped";
    return STOP_REASONS[response.stopReason] ?? "completed";
  }

  #blocks(parts: PromptPart[], uploads: UploadFolder): Promise<ContentBlock[]> {
    return toBlocks(parts, this.#offer.agentCapabilities?.promptCapabilities ?? {}, uploads, this.conversation);
  }

  #client(): ClientApp {
    const requests = new ClientRequests(this.conversation);
    const turn = (): Turn | null => this.#running?.turn ?? null;
    return client({ name: "wheelhouse" })
      .onNotification("session/update", ({ params }) => this.#receive(params))
      .onRequest("session/request_permission", ({ params }) => requests.permission(turn(), params))
      .onRequest("fs/read_text_file", ({ params }) => requests.read(turn(), params))
      .onRequest("fs/write_text_file", ({ params }) => requests.write(turn(), params))
      .onRequest("elicitation/create", ({ params }) =>
        turn() ? answerForm(params, this.conversation.host) : { action: "cancel" },
      );
  }

  /** Synchronous, or later chunks would overtake it. What comes outside a turn is a replay of our own transcript. */
  #receive({ sessionId, update }: SessionNotification): void {
    if (this.#session && sessionId !== this.#session.id) return;
    if (update.sessionUpdate === "config_option_update" && this.#session?.readOptions(update.configOptions)) {
      this.#facts.showModels(this.#session.models);
    }
    this.#facts.receive(update);
    this.#running?.turn.receive(update);
  }
}
