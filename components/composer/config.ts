import { create } from "zustand";
import { useShallow } from "zustand/react/shallow";
import { useBackends } from "@/components/api/backends";
import { api } from "@/components/api/client";
import { currentSession, useSession } from "@/components/session/store";
import type { SessionConfig } from "@/lib/session/inputs";
import type { BackendList } from "@/server/agents/registry";
import { readStored, writeStored } from "./storage";

type Choice = Partial<SessionConfig>;

/** For the next new session. The agent and model outlast the page. The mode and the type do not. */
const useChoice = create<Choice>(() => readStored<Choice>("agent") ?? {});

function resolve(choice: Choice, list: BackendList | null): SessionConfig {
  const { mode = "ask", agentType } = choice;
  const chosen = list?.backends.find(({ id }) => id === choice.backend);
  if (list && !chosen) return { backend: list.defaultBackend, model: null, mode, agentType };
  // An agent that lists no models until it starts is taken at its word.
  const gone = chosen?.models.length && !chosen.models.some(({ id }) => id === choice.model);
  return { backend: choice.backend ?? "builtin", model: gone ? null : (choice.model ?? null), mode, agentType };
}

/** The backend, model and mode of the open session, or of the one that the next message will make. */
export function useDraftConfig(): SessionConfig {
  const existing = useSession((session) => session?.head.config);
  const list = useBackends();
  const next = useChoice(useShallow((choice) => resolve(choice, list)));
  return existing ?? next;
}

export function draftConfig(): SessionConfig {
  return currentSession()?.head.config ?? resolve(useChoice.getState(), useBackends.getState());
}

export async function changeConfig(change: Choice): Promise<void> {
  const current = draftConfig();
  const config = change.backend && change.backend !== current.backend ? { model: null, ...change } : change;
  const session = currentSession();
  if (session) await api.sessions.configure.mutate({ sessionId: session.head.id, config });
  else useChoice.setState({ mode: config.mode ?? current.mode, agentType: config.agentType ?? current.agentType });

  if (change.backend === undefined && change.model === undefined) return;
  const { backend, model } = { ...current, ...config };
  useChoice.setState({ backend, model });
  writeStored("agent", { backend, model });
}
