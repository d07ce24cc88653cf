import type { Model, Providers } from "@/server/providers/types";
import type { AgentSetup } from "../types";

/** The models of one turn. The side jobs' are opened only when needed, so a bad one cannot fail the turn's start. */
export interface Lineup {
  large: Model;
  titler(): Promise<Model>;
  summarizer(): Promise<Model>;
}

export async function openLineup(providers: Providers, setup: AgentSetup, modelId: string | null): Promise<Lineup> {
  if (setup.provider) {
    const only = await providers.oneOff(setup.provider, setup.provider.model);
    return { large: only, titler: async () => only, summarizer: async () => only };
  }
  const large = await providers.model(modelId);
  const summarizerId = setup.sideJobs?.compressorModel;
  return {
    large,
    titler: () => providers.smallModel(large).catch(() => large),
    summarizer: async () => (summarizerId ? providers.model(summarizerId) : large),
  };
}
