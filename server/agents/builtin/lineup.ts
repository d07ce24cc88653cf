import type { Model } from "@/server/providers/types";
import type { Deps } from "@/server/services";
import type { StartOptions } from "../types";

/** The models of one turn. The side jobs' are opened only when needed, so a bad one cannot fail the turn's start. */
export interface Lineup {
  large: Model;
  titler(): Promise<Model>;
  summarizer(): Promise<Model>;
}

export async function openLineup(
  deps: Deps<"providers" | "usage">,
  { setup, personId, workspaceId }: StartOptions,
  modelId: string | null,
): Promise<Lineup> {
  const metered = (model: Model): Model => deps.usage.metered(model, { personId, workspaceId });
  if (setup.provider) {
    const only = metered(await deps.providers.oneOff(setup.provider, setup.provider.model));
    return { large: only, titler: async () => only, summarizer: async () => only };
  }
  const providers = deps.providers.of(personId);
  const large = metered(await providers.model(modelId));
  const summarizerId = setup.sideJobs?.compressorModel;
  return {
    large,
    titler: () => providers.smallModel(large).then(metered, () => large),
    summarizer: async () => (summarizerId ? metered(await providers.model(summarizerId)) : large),
  };
}
