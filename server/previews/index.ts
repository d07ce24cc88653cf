import { pending } from "@/server/pending";
import type { Deps } from "@/server/services";
export type Previews = object;

export function createPreviews(_deps: Deps<"config">): Previews {
  return pending<Previews>("previews", {});
}
