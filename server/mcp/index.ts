import { pending } from "@/server/pending";
import type { Deps } from "@/server/services";
import type { Mcp } from "./types";

export function createMcp(_deps: Deps<"config">): Mcp {
  return pending<Mcp>("mcp", {servers: async () => [], tools: async () => ({ tools: [], failures: [] })});
}
