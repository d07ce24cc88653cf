import { setMaxListeners } from "node:events";
import { messageOf } from "@/lib/errors";
import type { Mode } from "@/lib/session/inputs";
import type { StopReason } from "@/lib/session/types";
import { abortable } from "@/lib/waiting";
import type { Agent, PromptOptions, PromptPart, StartOptions } from "../types";
import { summarize } from "./compaction";
import { reminder, type UserEntry, type UserPart, userContent } from "./entries";
import { History } from "./history";
import type { BuiltinDeps } from "./index";
import { Jobs } from "./jobs";
import { type Lineup, openLineup } from "./lineup";
import { Outputs } from "./outputs";
import { describeProblems } from "./problems";
import { makePrefix } from "./request";
import { Sightings } from "./sightings";
import { sideJobPrompt } from "./templates";
import { writeTitle } from "./title";
import type { ToolRegistry } from "./tools/registry";
import { Toolset } from "./toolset";
import { Turn, type TurnSetup } from "./turn";

const DEFAULT_MAX_ROUNDS = 500;
const COMPACT = /^\/compact(?:[ \t]+(.*))?$/;
const COMMANDS = [
  { name: "compact", description: "Summarize the conversation to free up context", hint: "what to keep" },
];

export async function startAgent(deps: BuiltinDeps, registry: ToolRegistry, options: StartOptions): Promise<Agent> {
  const history = new History(deps.db, options.sessionId);
  const toolset = new Toolset(deps.mcp, registry, options);
  // The model and the tools are opened here too, so that their code loads while the person is still typing.
  const [restored] = await Promise.all([
    options.resume ? history.load(options.resume.cursor) : true,
    openLineup(deps, options, options.model),
    toolset.warm(),
  ]);
  options.host.emit({ type: "commands", commands: COMMANDS });
  return new BuiltinAgent(deps, toolset, options, history, restored);
}

class BuiltinAgent implements Agent {
  readonly #closing = new AbortController();
  readonly #jobs: Jobs;
  readonly #plainModels = new Set<string>();
  readonly #sightings: Sightings;
  /** Null between turns. */
  #inbox: UserEntry[] | null = null;
  #running: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly deps: BuiltinDeps,
    private readonly toolset: Toolset,
    private readonly options: StartOptions,
    private readonly history: History,
    readonly restored: boolean,
  ) {
    this.#jobs = new Jobs(deps.workspaces.runner(options.workspaceId));
    this.#sightings = new Sightings(history.entries.flatMap((entry) => entry.seen ?? []));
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
    this.#inbox?.push({ type: "user", content: userContent(parts) });
    return this.#inbox !== null;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#jobs.close(), this.#running]);
  }

  async #runTurn(prompt: PromptOptions): Promise<StopReason> {
    const signal = AbortSignal.any([prompt.signal, this.#closing.signal]);
    // Parallel calls each listen for Stop.
    setMaxListeners(0, signal);
    const inbox: UserEntry[] = [];
    const [first] = prompt.parts;
    const command = first?.type === "text" ? COMPACT.exec(first.text.trim()) : null;
    this.#inbox = command ? null : inbox;
    try {
      if (!command) {
        const parts = prompt.silent ? await this.#keepPreamble(prompt.parts) : prompt.parts;
        const content = [...userContent(parts), ...this.#notes(prompt.mode)];
        inbox.unshift({ type: "user", content, silent: prompt.silent || undefined });
      }
      const turn = new Turn(await abortable(this.#prepare(prompt, inbox, signal), signal));
      return await (command ? this.#compact(turn, command[1], prompt) : turn.run());
    } catch (error) {
      if (signal.aborted) return "stopped";
      throw error;
    } finally {
      this.#inbox = null;
      // They are shown as delivered, so the model gets them with the next message.
      for (const entry of inbox) this.history.append(entry);
      await this.history.save(this.#closing.signal);
    }
  }

  /** The rules that travel with a silent first message are not part of it, and must outlast it. */
  async #keepPreamble(parts: PromptPart[]): Promise<PromptPart[]> {
    const [first, ...rest] = parts;
    if (first?.type !== "text" || first.text !== (await this.#preamble())) return parts;
    this.history.append({ type: "user", content: userContent([first]) });
    return rest;
  }

  #preamble(): Promise<string | null> {
    return this.deps.prompts.preamble(this.options.workspaceId, this.options.setup.guidance);
  }

  async #compact(turn: Turn, focus: string | undefined, prompt: PromptOptions): Promise<StopReason> {
    const { history, options } = this;
    const attached = prompt.parts.slice(1);
    if (!(await turn.compact({ focus }))) {
      options.host.emit({ type: "notice", level: "info", text: "There is nothing to summarize yet." });
    }
    if (attached.length > 0) history.append({ type: "user", content: userContent(attached), silent: prompt.silent });
    return "completed";
  }

  async #prepare(prompt: PromptOptions, inbox: UserEntry[], signal: AbortSignal): Promise<TurnSetup> {
    const { deps, history } = this;
    const { sessionId, workspaceId, setup, host } = this.options;
    const [lineup, tools] = await Promise.all([
      openLineup(deps, this.options, prompt.model),
      this.toolset.list(signal),
    ]);
    return {
      prefix: makePrefix(lineup.large, setup.systemPrompt?.text ?? "", tools),
      tools: new Map(tools.map((tool) => [tool.name, tool])),
      params: setup.modelParams ?? {},
      maxRounds: setup.maxTurns ?? DEFAULT_MAX_ROUNDS,
      plainModels: this.#plainModels,
      sightings: this.#sightings,
      async summarize(entries, focus) {
        const system = sideJobPrompt(setup, "compressor", { focus });
        return summarize({ model: await lineup.summarizer(), system, entries, host, signal });
      },
      sessionId,
      history,
      inbox,
      host,
      signal,
      toolContext: {
        sessionId,
        workspaceId,
        guidance: setup.guidance,
        runner: deps.workspaces.runner(workspaceId),
        documents: deps.documents,
        languages: deps.languages,
        policy: deps.policy,
        prompts: deps.prompts,
        jobs: this.#jobs,
        outputs: new Outputs(deps.db, sessionId),
      },
      onOutput: this.#titleWriter(lineup, prompt.titleFrom),
      standingNotes: async () => {
        const preamble = await this.#preamble();
        return preamble ? userContent([{ type: "text", text: preamble }]) : [];
      },
    };
  }

  /** What may differ from turn to turn travels with the message, after everything that is cached. */
  #notes(mode: Mode): UserPart[] {
    const problems = describeProblems(this.deps.languages.problems(this.options.workspaceId));
    return [
      ...(mode === "plan" ? [reminder(sideJobPrompt(this.options.setup, "plan_mode"))] : []),
      ...(problems ? [reminder(`<project_diagnostics>\n${problems}\n</project_diagnostics>`)] : []),
    ];
  }

  /** Returns a trigger for the first output, so that the title never competes with the first token. */
  #titleWriter(lineup: Lineup, message: string | null): () => void {
    let isDue = Boolean(message?.trim());
    return () => {
      if (!isDue || !message) return;
      isDue = false;
      setImmediate(() => {
        const { setup, host } = this.options;
        writeTitle({
          lineup,
          system: sideJobPrompt(setup, "title"),
          message,
          host,
          signal: this.#closing.signal,
        }).catch((error: unknown) => this.deps.log.debug({ reason: messageOf(error) }, "No title was written"));
      });
    };
  }
}
