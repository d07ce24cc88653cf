import type { Deps } from "@/server/services";
import type { Backend, BackendSource } from "../types";
import { ToolRegistry } from "./tools/registry";

export type BuiltinDeps = Deps<
  "log" | "db" | "workspaces" | "providers" | "usage" | "documents" | "languages" | "mcp" | "policy" | "prompts"
>;

export interface BuiltinAgents extends BackendSource {
  readonly tools: ToolRegistry;
}

export function createBuiltinAgents(deps: BuiltinDeps): BuiltinAgents {
  const tools = new ToolRegistry();
  tools.register(async () => (await import("./tools/standard")).standardTools);

  const backend: Backend = {
    id: "builtin",
    name: "Wheelhouse",
    abilities: { steering: true, rewind: true, awaitsCheckpoint: true },
    async status(personId) {
      const providers = deps.providers.of(personId);
      const problem = providers.problem();
      return { state: problem ? "not_configured" : "ready", detail: problem, models: providers.choices() };
    },
    start: async (options) => (await import("./agent")).startAgent(deps, tools, options),
  };
  return { tools, backends: () => [backend] };
}
