import { pending } from "@/server/pending";
import type { Deps } from "@/server/services";
import type { Prompts } from "./types";

export function createPrompts(_deps: Deps<"config">): Prompts {
  return pending<Prompts>("prompts", {preamble: async () => null, build: async (_w, m) => ({ parts: [{ type: "text", text: m.map((x) => x.text).join("\n\n") }], warnings: [] })});
}
