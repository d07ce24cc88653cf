import { create } from "zustand";
import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import type { Problem, ServerStatus } from "@/server/languages/types";

interface LanguageState {
  /** Null until the server has answered. */
  servers: ServerStatus[] | null;
  /** Gravest first. There may be fewer than `counts` says. */
  problems: Problem[];
  counts: { error: number; warning: number; info: number };
}

export const useLanguages = create<LanguageState>(() => ({
  servers: null,
  problems: [],
  counts: { error: 0, warning: 0, info: 0 },
}));

api.languages.watch.subscribe({ workspaceId }, { onData: (state) => useLanguages.setState(state) });

/** The server that is set up for a file, whether or not it can run. */
export function serverOf(path: string | null, { servers } = useLanguages.getState()): ServerStatus | undefined {
  const ending = /\.[^./]+$/.exec(path ?? "")?.[0].toLowerCase() ?? "";
  return servers?.find(({ enabled, languages }) => enabled && Object.hasOwn(languages, ending));
}

export function needsAttention(server: ServerStatus | undefined): server is ServerStatus {
  return server?.state === "missing" || server?.state === "failed" || server?.state === "needs_consent";
}
