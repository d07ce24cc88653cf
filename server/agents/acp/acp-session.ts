import type {
  AgentCapabilities,
  ClientContext,
  LoadSessionResponse,
  McpServer,
  NewSessionRequest,
  SessionConfigOption,
} from "@agentclientprotocol/sdk/unstable";
import { z } from "zod";
import { AgentError } from "@/lib/errors";
import type { ModelChoice } from "@/lib/session/types";
import type { StartOptions } from "@/server/agents/types";
import type { Conversation } from "./conversation";
import { AUTH_REQUIRED, codeOf } from "./failures";
import type { Point } from "./profiles/types";

const memorySchema = z.object({
  session: z.string(),
  /** Where the last turn ended, if the agent can go back there. A fork's source keeps the point. */
  point: z.object({ session: z.string(), id: z.string() }).nullable(),
  /** The session's cost so far, which the agent goes on counting from when it is reopened. */
  cost: z.number().default(0),
  /** A digest of the last system prompt that went ahead of a message. */
  preface: z.string().optional(),
});

/** What a cursor holds. */
export type Memory = z.infer<typeof memorySchema>;

/** The model list from before config options, which some agents still send. */
const legacyModels = z.object({
  models: z.object({
    currentModelId: z.string(),
    availableModels: z.array(z.object({ modelId: z.string(), name: z.string() })),
  }),
});

function pairs(values: Record<string, string>): { name: string; value: string }[] {
  return Object.entries(values).map(([name, value]) => ({ name, value }));
}

function readMemory(cursor: string): Memory | null {
  try {
    return memorySchema.parse(JSON.parse(cursor));
  } catch {
    return null;
  }
}

/** The agent's own session: how it is opened, and its mode and model. */
export class AcpSession {
  id = "";
  /** The memory that it was opened from, or null if it is new. */
  origin: Memory | null = null;
  models: ModelChoice[] = [];
  #modes: string[] = [];
  #modelOption: string | null = null;
  #defaultModel: string | null = null;
  #model: string | null = null;

  constructor(
    private readonly agent: ClientContext,
    private readonly capabilities: AgentCapabilities,
    private readonly conversation: Conversation,
  ) {}

  /** Whether the protocol carries the system prompt. */
  get takesSystemPrompt(): boolean {
    const offered = this.capabilities.sessionCapabilities?.systemPrompt;
    return Boolean(this.conversation.systemPrompt?.mode === "replace" ? offered?.mode?.override : offered);
  }

  /** Falls back on a new session when the memory cannot be restored exactly. */
  async open(resume: StartOptions["resume"]): Promise<void> {
    const memory = resume && readMemory(resume.cursor);
    try {
      if (memory && resume.kind === "continue") await this.#reopen(memory.session);
      else if (memory?.point) await this.#fork(memory.point);
      else return await this.#create();
      this.origin = memory;
    } catch (error) {
      if (!memory || codeOf(error) === AUTH_REQUIRED) throw error;
      this.conversation.log.info({ err: error }, "The agent could not restore its session");
      await this.#create();
    }
  }

  /** Done before every prompt: several agents start in a mode that never asks, and a slash command can leave ours. */
  async enterAskingMode(): Promise<void> {
    const { askingMode, release } = this.conversation.profile;
    if (release || this.#modes.includes(askingMode)) {
      await this.agent.request("session/set_mode", { sessionId: this.id, modeId: askingMode });
    }
  }

  get model(): string | null {
    return this.#model;
  }

  async useModel(chosen: string | null): Promise<void> {
    const model = chosen ?? this.#defaultModel;
    const { name, profile, setup } = this.conversation;
    if (chosen === null && !setup.provider && profile.fallbackModels?.test(model ?? "")) {
      throw new AgentError({
        kind: "other",
        message: `${name} would send this to ${model}, an outside service that nobody chose.`,
        advice: `Add a key in Settings → Models, sign in to ${name}, or pick that model yourself.`,
      });
    }
    if (model === null || model === this.#model) return;
    const sessionId = this.id;
    try {
      await (this.#modelOption
        ? this.agent.request("session/set_config_option", { sessionId, configId: this.#modelOption, value: model })
        : this.agent.request("session/set_model", { sessionId, modelId: model }));
    } catch (error) {
      if (codeOf(error) === null) throw error;
      throw new AgentError({
        kind: "other",
        message: `${name} does not offer the model "${model}".`,
        advice: "Pick another model, then send the message again.",
      });
    }
    this.#model = model;
  }

  /** Returns whether the options hold the model. */
  readOptions(options: SessionConfigOption[]): boolean {
    const option = options.find(({ category, id }) => category === "model" || id === "model");
    if (option?.type !== "select") return false;
    this.#modelOption = option.id;
    this.models = option.options
      .flatMap((entry) => ("group" in entry ? entry.options : entry))
      .map(({ value, name }) => ({ id: value, name }));
    this.#defaultModel ??= option.currentValue;
    this.#model ??= option.currentValue;
    return true;
  }

  async #create(): Promise<void> {
    const response = await this.agent.request("session/new", this.#params());
    this.#adopt(response.sessionId, response);
  }

  async #reopen(sessionId: string): Promise<void> {
    const method = this.capabilities.sessionCapabilities?.resume ? "session/resume" : "session/load";
    this.#adopt(sessionId, await this.agent.request<LoadSessionResponse>(method, { ...this.#params(), sessionId }));
  }

  async #fork(point: Point): Promise<void> {
    const { branching } = this.conversation.profile;
    if (branching) {
      await this.#reopen(point.session);
      const copy = await branching.branch(this.agent, point);
      return this.#reopen(copy);
    }
    const params = { ...this.#params(), sessionId: point.session, cursorId: point.id };
    const response = await this.agent.request("session/fork", params);
    this.#adopt(response.sessionId, response);
  }

  #adopt(sessionId: string, response: LoadSessionResponse | null): void {
    this.id = sessionId;
    this.#modes = response?.modes?.availableModes.map(({ id }) => id) ?? [];
    if (this.readOptions(response?.configOptions ?? [])) return;
    const legacy = legacyModels.safeParse(response).data?.models;
    this.models = legacy?.availableModels.map(({ modelId, name }) => ({ id: modelId, name })) ?? [];
    this.#defaultModel = this.#model = legacy?.currentModelId ?? null;
  }

  #params(): NewSessionRequest {
    const { root, mcpServers, sessionMeta, systemPrompt } = this.conversation;
    return {
      cwd: root,
      mcpServers: mcpServers.flatMap((server): McpServer[] => {
        const { name } = server;
        if (server.type === "stdio")
          return [{ name, command: server.command, args: server.args, env: pairs(server.env) }];
        const http = { type: server.type, name, url: server.url, headers: pairs(server.headers) };
        return this.capabilities.mcpCapabilities?.http ? [http] : [];
      }),
      _meta: sessionMeta,
      ...(systemPrompt &&
        this.takesSystemPrompt && {
          systemPrompt: {
            mode: systemPrompt.mode === "replace" ? "override" : "append",
            content: [{ type: "text", text: systemPrompt.text }],
          },
        }),
    };
  }
}
