import { pending } from "@/server/pending";
import type { Deps } from "@/server/services";
export type Terminals = object;

export function createTerminals(_deps: Deps<"config">): Terminals {
  return pending<Terminals>("terminals", {});
}
