import { pending } from "@/server/pending";
import type { Deps } from "@/server/services";
export type Git = object;

export function createGit(_deps: Deps<"config">): Git {
  return pending<Git>("git", {});
}
