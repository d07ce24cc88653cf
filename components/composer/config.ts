import type { SessionConfig } from "@/lib/session/inputs";

export function useDraftConfig(): SessionConfig {
  return { backend: "builtin", model: null, mode: "ask" };
}
