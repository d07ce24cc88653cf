import { pending } from "@/server/pending";
import type { Deps } from "@/server/services";
import type { Documents } from "./types";

export function createDocuments(_deps: Deps<"config">): Documents {
  return pending<Documents>("documents", {onPersonWrite: () => () => {}, reportPersonWrite: () => {}, moved: async () => {}});
}
