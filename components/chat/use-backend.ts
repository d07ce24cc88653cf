import { useBackends } from "@/components/api/backends";

/** A session outlives the agents that are configured, so an unknown one is named by its id. */
export function useBackend(id: string): { name: string; rewinds: boolean; steers: boolean } {
  const backend = useBackends((list) => list?.backends.find((backend) => backend.id === id));
  return {
    name: backend?.name ?? id,
    rewinds: backend?.abilities.rewind ?? true,
    steers: backend?.abilities.steering ?? false,
  };
}
