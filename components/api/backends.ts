import { create } from "zustand";
import type { BackendList } from "@/server/agents/registry";
import { api } from "./client";

/** The agents to choose from, live. Null until the server has answered. */
export const useBackends = create<BackendList | null>(() => null);

api.backends.list.subscribe(undefined, { onData: (list) => useBackends.setState(list, true) });
