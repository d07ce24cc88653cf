import { pending } from "@/server/pending";
import type { Deps } from "@/server/services";
export type HostedAgents = import("../types").BackendSource;

export function createHostedAgents(_deps: Deps<"config">): HostedAgents {
  return pending<HostedAgents>("agents/acp", {backends: () => []});
}
