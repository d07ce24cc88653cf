import { messageOf } from "@/lib/errors";
import type { Mode } from "@/lib/session/inputs";
import type { StopReason } from "@/lib/session/types";
import type { Model } from "@/server/providers/types";
import type { Agent, PromptOptions, PromptPart, StartOptions } from "../types";
import { abortable } from "./abortable";
import { reminder, type UserEntry, type UserPart, userContent } from "./entries";
import { History } from "./history";
import type { BuiltinDeps } from "./index";
import { Jobs } from "./jobs";
import { Outputs } from "./outputs";
import { describeProblems } from "./problems";
import { makePrefix } from "./request";
import { buildSystemPrompt } from "./system-prompt";
import { renderTemplate } from "./templates";
import { writeTitle } from "./title";
import { fromMcp } from "./tools/mcp";
import type { ToolRegistry } from "./tools/registry";
import type { Tool } from "./tools/types";
import { Turn, type TurnSetup } from "./turn";

const DEFAULT_MAX_ROUNDS = 500;
const SLOW_MCP_MS = 500;
const COMPACT = /^\/compact(?:[ \t]+(.*))?$/;
const COMMANDS = [
  { name: "compact", description: "Summarize the conversation to free up context", hint: "what to keep" },
];

export async function startAgent(deps: BuiltinDeps, registry: ToolRegistry, options: StartOptions): Promise<Agent> {
  const history = new History(deps.db, options.sessionId);
  // The model and the tools are opened here too, so that their code loads while the person is still typing.
  const [system, restored] = await Promise.all([
    buildSystemPrompt(deps, options.workspaceId, options.setup),
    options.resume ? history.load(options.resume.cursor) : true,
    deps.providers.model(options.model),
    registry.list(),
  ]);
  // A failure shows when the first turn asks again.
  deps.mcp.tools(options.workspaceId, options.setup.mcpServers).catch(() => {});
  options.host.emit({ type: "commands", commands: COMMANDS });
  return new BuiltinAgent(deps, registry, options, history, system, restored);
}

class BuiltinAgent implements Agent {
  readonly #closing = new AbortController();
  readonly #jobs: Jobs;
  readonly #plainModels = new Set<string>();
  readonly #reportedFailures = new Set<string>();
  /** Null between turns. */
  #asides: UserEntry[] | null = null;
  #running: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly deps: BuiltinDeps,
    private readonly registry: ToolRegistry,
    private readonly options: StartOptions,
    private readonly history: History,
    private readonly system: string,
    readonly restored: boolean,
  ) {
    this.#jobs = new Jobs(deps.workspaces.runner(options.workspaceId));
  }

  get alive(): boolean {
    return !this.#closing.signal.aborted;
  }

  get cursor(): string | null {
    return this.history.cursor;
  }

  prompt(prompt: PromptOptions): Promise<StopReason> {
    const turn = this.#runTurn(prompt);
    this.#running = turn.catch(() => {});
    return turn;
  }

  async steer(parts: PromptPart[]): Promise<boolean> {
    this.#asides?.push({ type: "user", content: userContent(parts) });
    return this.#asides !== null;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#jobs.close(), this.#running]);
  }

  async #runTurn(prompt: PromptOptions): Promise<StopReason> {
    const signal = AbortSignal.any([prompt.signal, this.#closing.signal]);
    const asides: UserEntry[] = [];
    const [first] = prompt.parts;
    const command = first?.type === "text" ? COMPACT.exec(first.text.trim()) : null;
    this.#asides = command ? null : asides;
    try {
      const turn = new Turn(await abortable(this.#prepare(prompt, asides, signal), signal));
      if (command) return await this.#compact(turn, command[1], prompt);
      const parts = prompt.silent ? await this.#keepPreamble(prompt.parts) : prompt.parts;
      const content = [...userContent(parts), ...this.#notes(prompt.mode)];
      return await turn.run({ type: "user", content, silent: prompt.silent || undefined });
    } catch (error) {
      if (signal.aborted) return "stopped";
      throw error;
    } finally {
      this.#asides = null;
      // They are shown as delivered, so the model gets them with the next message.
      for (const aside of asides) this.history.append(aside);
      await this.history.save();
    }
  }

  /** The rules that travel with a silent first message are not part of it, and must outlast it. */
  async #keepPreamble(parts: PromptPart[]): Promise<PromptPart[]> {
    const [first, ...rest] = parts;
    if (first?.type !== "text" || first.text !== (await this.deps.prompts.preamble(this.options.workspaceId)))
      return parts;
    this.history.append({ type: "user", content: userContent([first]) });
    return rest;
  }

  async #compact(turn: Turn, focus: string | undefined, prompt: PromptOptions): Promise<StopReason> {
    const compacted = await turn.compact({ focus });
    if (!compacted)
      this.options.host.emit({ type: "notice", level: "info", text: "There is nothing to summarize yet." });
    const attached = prompt.parts.slice(1);
    if (attached.length > 0)
      this.history.append({ type: "user", content: userContent(attached), silent: prompt.silent });
    return "completed";
  }

  async #prepare(prompt: PromptOptions, asides: UserEntry[], signal: AbortSignal): Promise<TurnSetup> {
    const { deps, history } = this;
    const { sessionId, workspaceId, setup, host } = this.options;
    const [model, tools] = await Promise.all([deps.providers.model(prompt.model), this.#tools(signal)]);
    return {
      prefix: makePrefix(model, this.system, tools),
      tools: new Map(tools.map((tool) => [tool.name, tool])),
      params: setup.modelParams ?? {},
      maxRounds: setup.maxTurns ?? DEFAULT_MAX_ROUNDS,
      plainModels: this.#plainModels,
      sessionId,
      history,
      asides,
      host,
      signal,
      toolContext: {
        sessionId,
        workspaceId,
        runner: deps.workspaces.runner(workspaceId),
        documents: deps.documents,
        languages: deps.languages,
        prompts: deps.prompts,
        jobs: this.#jobs,
        outputs: new Outputs(deps.db, sessionId),
      },
      onOutput: this.#titleWriter(model, prompt.titleFrom),
      async standingNotes() {
        const preamble = await deps.prompts.preamble(workspaceId);
        return preamble ? userContent([{ type: "text", text: preamble }]) : [];
      },
    };
  }

  async #tools(signal: AbortSignal): Promise<Tool[]> {
    const { workspaceId, setup, host } = this.options;
    let isSlow = false;
    const timer = setTimeout(() => {
      isSlow = true;
      host.emit({ type: "progress", text: "Waiting for MCP servers…" });
    }, SLOW_MCP_MS);
    const connecting = this.deps.mcp.tools(workspaceId, setup.mcpServers);
    const mcp = await abortable(connecting, signal).finally(() => clearTimeout(timer));
    if (isSlow) host.emit({ type: "progress", text: null });
    for (const { server, error } of mcp.failures) {
      if (this.#reportedFailures.has(server)) continue;
      this.#reportedFailures.add(server);
      host.emit({ type: "notice", level: "warning", text: `The MCP server ${server} is not available: ${error}` });
    }
    const all = [...(await this.registry.list()), ...mcp.tools.map(fromMcp)];
    return all.filter((tool) => setup.tools?.includes(tool.name) ?? true);
  }

  /** What may differ from turn to turn travels with the message, after everything that is cached. */
  #notes(mode: Mode): UserPart[] {
    const problems = describeProblems(this.deps.languages.problems(this.options.workspaceId));
    return [
      ...(mode === "plan" ? [reminder(renderTemplate("plan_mode"))] : []),
      ...(problems ? [reminder(`<project_diagnostics>\n${problems}\n</project_diagnostics>`)] : []),
    ];
  }

  /** Returns a trigger for the first output, so that the title never competes with the first token. */
  #titleWriter(model: Model, message: string | null): () => void {
    let isDue = Boolean(message?.trim());
    return () => {
      if (!isDue || !message) return;
      isDue = false;
      setImmediate(() => {
        writeTitle(this.deps.providers, model, message, this.options.host, this.#closing.signal).catch(
          (error: unknown) => this.deps.log.debug({ reason: messageOf(error) }, "No title was written"),
        );
      });
    };
  }
}
