import { createEmitter } from "@/lib/emitter";
import { AppError } from "@/lib/errors";
import type { Deps } from "@/server/services";
import type { Backend, BackendSource, BackendStatus } from "./types";

export interface BackendInfo extends BackendStatus, Pick<Backend, "id" | "name" | "abilities"> {}

export interface BackendList {
  backends: BackendInfo[];
  /** The first one that is ready. The built-in agent comes first. */
  defaultBackend: string;
}

export interface Backends {
  /** An unknown id is refused. */
  get(id: string): Backend;
  list(personId?: string): Promise<BackendList>;
  /** The first one that is ready. */
  defaultId(personId?: string): Promise<string>;
  /** Call after anything that may change a backend's status, such as a saved key or an install. */
  changed(): void;
  onChange(listener: () => void): () => void;
}

export function createBackends({ builtinAgents, hostedAgents }: Deps<"builtinAgents" | "hostedAgents">): Backends {
  const sources: BackendSource[] = [builtinAgents, hostedAgents];
  const all = (): Backend[] => sources.flatMap((source) => source.backends());
  const changes = createEmitter();
  hostedAgents.onChange((backendsChanged) => backendsChanged && changes.emit());
  async function defaultId(personId?: string): Promise<string> {
    for (const backend of all()) if ((await backend.status(personId)).state === "ready") return backend.id;
    return "builtin";
  }
  return {
    get(id) {
      const backend = all().find((candidate) => candidate.id === id);
      if (backend) return backend;
      throw new AppError(
        "bad_request",
        `There is no agent "${id}". Choose one of: ${all()
          .map((b) => b.id)
          .join(", ")}.`,
      );
    },
    async list(personId) {
      const backends = await Promise.all(
        all().map(async (backend) => ({
          id: backend.id,
          name: backend.name,
          abilities: backend.abilities,
          ...(await backend.status(personId)),
        })),
      );
      return { backends, defaultBackend: await defaultId(personId) };
    },
    defaultId,
    changed: () => changes.emit(),
    onChange: changes.on,
  };
}
