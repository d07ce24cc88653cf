import { dayOf } from "@/lib/days";
import type { Model } from "@/test/support/model";

export const TEAM_KEY = "dummy-team-key-4f1c";
export const OWN_KEY = "dummy-own-key-9b7e";

/** Yesterday to tomorrow, so that a test may run across midnight. */
export const NOW = { from: dayOf(Date.now() - 86_400_000), to: dayOf(Date.now() + 86_400_000) };

export function keysFor(model: Model, prompt: string) {
  return model.requests(prompt).map(({ headers }) => headers["x-api-key"]);
}
