import PQueue from "p-queue";
import { DAY_MS } from "@/lib/days";
import { messageOf } from "@/lib/errors";
import type { Deps } from "@/server/services";
import type { PluginHost } from "./host";

const RETRY_MS = 60_000;
const GIVE_UP_MS = DAY_MS;

/**
 * Tells plugins of completed tasks, at least once. A turn is noted when it starts, long before it can complete
 * anything, and crossed off only when the plugin has dealt with it.
 */
export class Completions {
  readonly #queue = new PQueue({ concurrency: 1 });
  #retry: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(
    private readonly deps: Deps<"db" | "log" | "sessions" | "lifetime">,
    private readonly hosts: Map<string, PluginHost>,
    private readonly report: (plugin: string, problem: string | null) => void,
  ) {
    deps.lifetime.onClose(() => {
      this.#closed = true;
      clearTimeout(this.#retry);
    });
    deps.sessions.onEvent(async ({ event, state }) => {
      if (event.type !== "turn_started" && event.type !== "turn_ended") return;
      const listening = [...hosts.values()].filter(({ hooks }) => hooks.length > 0);
      if (listening.length === 0) return;
      if (event.type === "turn_ended") return this.deliver();
      await deps.db
        .insertInto("plugin_watches")
        .values(listening.map(({ name }) => ({ plugin: name, session_id: state.head.id, turn_id: event.id })))
        .execute();
    });
  }

  deliver(): void {
    if (this.#queue.size > 0) return;
    this.#queue
      .add(() => this.#deliverAll())
      .catch(
        (error: unknown) =>
          this.#closed || this.deps.log.error({ err: error }, "Could not tell plugins of a completed task"),
      );
  }

  async #deliverAll(): Promise<void> {
    const { db, sessions } = this.deps;
    clearTimeout(this.#retry);
    const failing = new Set<string>();
    for (const { plugin, session_id, turn_id } of await db.selectFrom("plugin_watches").selectAll().execute()) {
      const host = this.hosts.get(plugin);
      if (this.#closed || !host?.hooks.length || !sessions.has(session_id)) continue;
      const session = await sessions.open(session_id);
      const turn =
        session.log.stored.turns.find(({ id }) => id === turn_id) ??
        (await session.allTurns()).find(({ id }) => id === turn_id);
      if (turn && !turn.outcome) continue;
      try {
        if (turn?.result && turn.outcome?.reason !== "stopped") {
          const task = {
            id: turn_id,
            session: { id: session_id, workspaceId: session.head.workspaceId },
            status: turn.result.status,
            summary: turn.result.summary,
          };
          for (const hook of [...host.hooks]) await hook(task);
          if (!failing.has(plugin)) this.report(plugin, null);
        }
      } catch (error) {
        if (this.#closed) return;
        failing.add(plugin);
        if (Date.now() - (turn?.endedAt ?? 0) < GIVE_UP_MS) {
          this.report(plugin, `A completed task is waiting, and will be tried again. ${messageOf(error)}`);
          clearTimeout(this.#retry);
          this.#retry = setTimeout(() => this.deliver(), RETRY_MS).unref();
          continue;
        }
        this.deps.log.error({ err: error, plugin, sessionId: session_id }, "Gave up telling a plugin of a task");
        this.report(plugin, `A completed task was given up after a day. ${messageOf(error)}`);
      }
      await db.deleteFrom("plugin_watches").where("plugin", "=", plugin).where("turn_id", "=", turn_id).execute();
    }
  }
}
