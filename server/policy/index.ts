import { pending } from "@/server/pending";
import type { Deps } from "@/server/services";
import type { Policy } from "./types";

export function createPolicy(_deps: Deps<"config">): Policy {
  return pending<Policy>("policy", {stacks: async () => [], judge: async (_w, _m, a) => (a.type === "read" ? { decision: "allow" } : { decision: "ask", reason: "", always: null })});
}
