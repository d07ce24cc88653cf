import { pending } from "@/server/pending";
import type { Deps } from "@/server/services";
export type BuiltinAgents = import("../types").BackendSource;

export function createBuiltinAgents(_deps: Deps<"config">): BuiltinAgents {
  return pending<BuiltinAgents>("agents/builtin", {backends: () => []});
}
