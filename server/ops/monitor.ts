import { createEmitter } from "@/lib/emitter";
import { outcomeOf } from "@/server/audit/calls";
import { auditSessions } from "@/server/audit/session-events";
import { auditTeam } from "@/server/audit/team-events";
import type { Deps } from "@/server/services";

/** A finished call. `name` is a procedure or a route's pattern, never an address as it was asked for. */
export interface Call {
  via: "http" | "trpc" | "grpc";
  name: string;
  startedAt: number;
  personId?: string;
  error?: unknown;
}

export interface ObservedCall extends Pick<Call, "via" | "name"> {
  outcome: string;
  ms: number;
}

export interface Monitor {
  /** Logs and counts a call. */
  observe(call: Call): void;
  /** In Prometheus's text format. Counting begins with the first request for them. */
  metrics(): Promise<{ contentType: string; text: string }>;
}

export type MonitorDeps = Deps<
  "config" | "log" | "team" | "audit" | "sessions" | "workspaces" | "terminals" | "presence"
>;

/** Also connects the audit log to the sessions and the team, which are built after it. */
export function createMonitor(deps: MonitorDeps): Monitor {
  const calls = createEmitter<ObservedCall>();
  let registry: Promise<import("prom-client").Registry> | undefined;
  auditSessions(deps);
  auditTeam(deps);
  return {
    observe({ via, name, startedAt, personId, error }) {
      const call = { via, name, outcome: outcomeOf(error), ms: Math.round((performance.now() - startedAt) * 10) / 10 };
      deps.log[via === "trpc" && error === undefined ? "debug" : "info"]({ ...call, personId }, "Call");
      calls.emit(call);
    },
    async metrics() {
      registry ??= import("./metrics").then(({ createRegistry }) => createRegistry(deps, calls.on));
      const ready = await registry;
      return { contentType: ready.contentType, text: await ready.metrics() };
    },
  };
}
