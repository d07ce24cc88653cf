import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { MonitorDeps, ObservedCall } from "./monitor";

const SESSION_STATES = ["idle", "working", "waiting", "failed"];

/** No label holds a person, a session or a path, so the number of series stays small and nothing private leaves. */
export function createRegistry(
  { config, audit, sessions, workspaces, terminals, presence }: MonitorDeps,
  onCall: (listener: (call: ObservedCall) => void) => unknown,
): Registry {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const metric = <Label extends string>(name: string, help: string, ...labelNames: Label[]) => ({
    name: `wheelhouse_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const gauge = (name: string, help: string, read: () => number): Gauge =>
    new Gauge({
      ...metric(name, help),
      collect() {
        this.set(read());
      },
    });

  new Gauge(metric("build_info", "The running version.", "version")).set({ version: config.version }, 1);
  gauge("workspaces", "Open workspaces.", () => workspaces.list().length);
  gauge("terminals", "Open terminals.", () => workspaces.list().flatMap(({ id }) => terminals.list(id)).length);
  gauge("browser_tabs", "Connected browser tabs.", presence.count);
  new Gauge({
    ...metric("sessions", "Sessions, by status.", "status"),
    collect() {
      for (const status of SESSION_STATES) this.set({ status }, 0);
      for (const { status } of sessions.all()) this.inc({ status });
    },
  });

  const calls = new Counter(metric("calls_total", "Finished calls.", "via", "name", "outcome"));
  const callSeconds = new Histogram(metric("call_duration_seconds", "Time until a call was answered.", "via"));
  onCall(({ via, name, outcome, ms }) => {
    calls.inc({ via, name, outcome });
    callSeconds.observe({ via }, ms / 1000);
  });

  const entries = new Counter(metric("audit_entries_total", "Entries added to the audit log.", "kind", "outcome"));
  audit.onRecord(({ kind, outcome }) => entries.inc({ kind, outcome }));

  const turns = new Counter(metric("turns_total", "Finished turns.", "backend", "reason"));
  const turnSeconds = new Histogram({
    ...metric("turn_duration_seconds", "Length of finished turns.", "backend"),
    buckets: [1, 5, 15, 60, 300, 900, 3600],
  });
  const tokens = new Counter(metric("tokens_total", "Model tokens, as agents report them.", "backend", "direction"));
  sessions.onEvent(({ event, state }) => {
    const turn = state.turns.at(-1);
    if (!turn) return;
    const { backend } = turn.config;
    if (event.type === "turn_ended") {
      turns.inc({ backend, reason: event.outcome.reason });
      turnSeconds.observe({ backend }, (event.at - turn.startedAt) / 1000);
    } else if (event.type === "usage_added") {
      tokens.inc({ backend, direction: "input" }, Math.max(0, event.usage.inputTokens));
      tokens.inc({ backend, direction: "output" }, Math.max(0, event.usage.outputTokens));
    }
  });
  return registry;
}
