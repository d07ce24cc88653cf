import { AsyncLocalStorage } from "node:async_hooks";
import { z } from "zod";
import { AppError, messageOf } from "@/lib/errors";
import { episodeFieldsSchema } from "@/lib/memory";
import type { SessionHead } from "@/lib/session/types";
import type { Briefing } from "@/server/extensions";
import { entrySchema } from "@/server/mcp/project-servers";
import type { Deps } from "@/server/services";
import type { CompletedTask, PluginApi, PluginSession } from "./api";
import { checked, providerSchema, stackSchema, validatorSchema, wireFormatSchema } from "./shapes";

/** A plugin that hangs must not hang a turn or the server's start. */
const CALL_LIMIT_MS = 120_000;

export type HostDeps = Deps<"db" | "log" | "extensions" | "providers" | "policy" | "sessionTools" | "memory" | "mcp">;

class ExpectedError extends AppError {
  constructor(message: string) {
    super("unavailable", message);
  }
}

/** Follows a plugin's code into the timers, sockets and promises that it makes. */
const running = new AsyncLocalStorage<PluginHost>();

/** Makes an error that nobody catches disable the plugin it came from. Returns how to stop. */
export function catchStrayErrors(): () => void {
  const removals = ["uncaughtException", "unhandledRejection"].map((event) => {
    const listener = (error: unknown): void => {
      const host = running.getStore();
      if (host) host.crash(error);
      // The server's own errors end it, as they would with no listener.
      else if (process.listenerCount(event) === 1) throw error;
    };
    process.on(event, listener);
    return () => process.off(event, listener);
  });
  return () => {
    for (const remove of removals) remove();
  };
}

/** One running plugin: what it has added, and the boundary that keeps its errors its own. */
export class PluginHost {
  readonly hooks: ((task: CompletedTask) => Promise<void>)[] = [];
  readonly #removals: (() => unknown)[] = [];
  #disposed = false;

  constructor(
    private readonly deps: HostDeps,
    readonly name: string,
    private readonly onCrash: (error: unknown) => void,
  ) {}

  dispose(): void {
    this.#disposed = true;
    this.hooks.length = 0;
    for (const remove of this.#removals.splice(0)) remove();
  }

  crash(error: unknown): void {
    if (!this.#disposed) this.onCrash(error);
  }

  /** Rejects with an `ExpectedError` whatever went wrong. If the plugin did not expect it, it is disabled first. */
  async call<T>(work: () => T | Promise<T>, limitMs = CALL_LIMIT_MS): Promise<T> {
    let timer: NodeJS.Timeout | undefined;
    const overdue = new Promise<never>((_, reject) => {
      timer = setTimeout(
        () => reject(new ExpectedError(`The plugin ${this.name} gave no answer in ${limitMs / 1000} seconds.`)),
        limitMs,
      ).unref();
    });
    try {
      return await Promise.race([running.run(this, work), overdue]);
    } catch (error) {
      if (error instanceof AppError) throw error;
      // Stop aborts a tool's requests, which is no fault of the plugin's.
      if (error instanceof Error && error.name === "AbortError") throw new ExpectedError("Stopped.");
      this.crash(error);
      throw new ExpectedError(`The plugin ${this.name} failed, and is now disabled: ${messageOf(error)}`);
    } finally {
      clearTimeout(timer);
    }
  }

  api(settings: Record<string, string>): PluginApi {
    const { db, extensions, providers, policy, sessionTools, memory, mcp } = this.deps;
    const plugin = this.name;
    const added = (remove: () => unknown): void => void (this.#disposed ? remove() : this.#removals.push(remove));
    const sessionOf = ({ id, workspaceId }: SessionHead): PluginSession => ({ id, workspaceId });
    return {
      z,
      settings,
      ExpectedError,
      storage: {
        async get(key) {
          const row = await db
            .selectFrom("plugin_values")
            .select("value")
            .where("plugin", "=", plugin)
            .where("key", "=", key)
            .executeTakeFirst();
          return row && JSON.parse(row.value);
        },
        async set(key, given) {
          const value = JSON.stringify(given ?? null);
          await db
            .insertInto("plugin_values")
            .values({ plugin, key, value })
            .onConflict((conflict) => conflict.columns(["plugin", "key"]).doUpdateSet({ value }))
            .execute();
        },
      },
      addTool: ({ name, description, input, readOnly, run }) => {
        if (!/^[a-z][a-z0-9_]{0,47}$/.test(name))
          throw new Error(`"${name}" is not a tool name. Use small letters, digits and _.`);
        // A schema that cannot be written as JSON Schema must fail here, and not in every session.
        z.toJSONSchema(input, { io: "input" });
        added(
          sessionTools.register({
            name,
            description,
            input,
            asks: !readOnly,
            run: (given, { session, signal }) =>
              this.call(async () => String(await run(given, { session: sessionOf(session), signal }))),
          }),
        );
      },
      addProvider: (kind) => {
        const format: typeof kind.format = (...given) => {
          try {
            return checked("A provider's format", wireFormatSchema, kind.format(...given));
          } catch (error) {
            // The list of all providers is being made, and must be finished before this one is taken out.
            queueMicrotask(() => this.crash(error));
            return "openai-compatible";
          }
        };
        added(providers.register({ ...checked("addProvider", providerSchema, kind), format }));
      },
      addStack: (detector) => added(policy.registerStack(checked("addStack", stackSchema, detector))),
      addMcpServer: (server) => added(mcp.register(plugin, checked("addMcpServer", entrySchema, server))),
      addValidator: (validator) =>
        added(
          policy.registerValidator({
            programs: checked("addValidator", validatorSchema, validator).programs,
            // Saying nothing would call the command harmless.
            check: (call) =>
              this.call(() => validator.check(call)).catch((error: unknown) =>
                call.report("risky", messageOf(error), "none"),
              ),
          }),
        ),
      addEpisodeType(type) {
        if (extensions.episodeTypes.has(type)) return;
        extensions.episodeTypes.add(type);
        added(() => extensions.episodeTypes.delete(type));
      },
      addPromptSection: (render) => {
        const briefing: Briefing = ({ session, message, options }) =>
          this.call(() => render({ session: sessionOf(session), message, options: options[plugin] }));
        extensions.briefings.add(briefing);
        added(() => extensions.briefings.delete(briefing));
      },
      setOptionsSchema: (schema) => {
        extensions.optionChecks.set(plugin, (value) => {
          try {
            return running.run(this, () => schema.safeParse(value).error?.issues ?? []);
          } catch (error) {
            this.crash(error);
            return [];
          }
        });
        added(() => extensions.optionChecks.delete(plugin));
      },
      onTaskCompleted: (hook) => void this.hooks.push((task) => this.call(() => hook(task))),
      remember: (workspaceId, episode) =>
        memory.add(workspaceId, episodeFieldsSchema.parse({ source: `plugin ${plugin}`, ...episode })),
    };
  }
}
