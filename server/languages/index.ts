import { pending } from "@/server/pending";
import type { Deps } from "@/server/services";
import type { Languages } from "./types";

export function createLanguages(_deps: Deps<"config">): Languages {
  return pending<Languages>("languages", {check: async () => [], problems: () => []});
}
