import { z } from "zod";
import { AppError, messageOf } from "@/lib/errors";
import type { Deps } from "@/server/services";
import type { Setting } from "@/server/store/settings";
import { testConnection } from "./connection";
import { makeProvider } from "./provider";
import type { ProviderStore } from "./store";
import type { OwnKeySlot, Provider } from "./types";

const savedSchema = z.object({ personId: z.string(), providerId: z.string(), url: z.string(), sealedKey: z.string() });
type Saved = z.infer<typeof savedSchema>;

/** People's own keys. A person chooses the key, and never the address that it goes to. */
export class OwnKeys {
  readonly #saved: Setting<Saved[]>;

  constructor(
    private readonly deps: Deps<"settings" | "secrets">,
    private readonly store: ProviderStore,
  ) {
    this.#saved = deps.settings.define("providers.ownKeys", z.array(savedSchema), []);
  }

  /** The team's providers with this person's keys in them, and then those that only the person has. */
  providersOf(personId: string): Provider[] {
    const saved = this.#savedBy(personId);
    if (saved.length === 0) return this.store.all();
    return this.#places().flatMap((place) => {
      const own = saved.find(({ providerId }) => providerId === place.id);
      return own ? this.#open(place, own) : (this.store.find(place.id) ?? []);
    });
  }

  slots(personId: string): OwnKeySlot[] {
    const providers = this.providersOf(personId);
    return this.#places()
      .map(({ id, name, url, kind }) => {
        const own = providers.find((provider) => provider.id === id && provider.source === "person");
        const hasTeamKey = this.store.find(id)?.problem === null;
        // Only the origin, since a gateway's path can be a secret, and a malformed address can hold a password.
        const origin = URL.canParse(url) ? new URL(url).origin : "";
        return { id, name, origin, hasTeamKey, hasOwnKey: Boolean(own), problem: own?.problem ?? null, kind };
      })
      .filter(({ kind, hasOwnKey }) => hasOwnKey || !kind.local)
      .map(({ kind: _kind, ...slot }) => slot);
  }

  async save(personId: string, providerId: string, apiKey: string): Promise<void> {
    const place = this.#places().find(({ id, kind }) => id === providerId && !kind.local);
    if (!place) throw new AppError("not_found", `There is no provider named "${providerId}" that takes a key.`);
    const known = this.store.listed(place) ?? Object.values(place.kind.models ?? {});
    await testConnection(withKey(place, apiKey), known);
    const entry = { personId, providerId, url: place.url, sealedKey: this.deps.secrets.seal(apiKey) };
    await this.#saved.set([...this.#without(personId, providerId), entry]);
  }

  /** With no provider named, removes all of the person's keys. */
  remove(personId: string, providerId?: string): Promise<void> {
    return this.#saved.set(this.#without(personId, providerId));
  }

  /** Where a key may go: the addresses that an admin configured, and the vendors' own. */
  #places(): Provider[] {
    const vendors = this.store.kinds.filter(
      ({ id, needsKey, usualUrl }) => needsKey && usualUrl && !this.store.find(id),
    );
    return [
      ...this.store.all(),
      ...vendors.map((kind) => makeProvider(kind, { id: kind.id, apiKey: null, baseUrl: null })),
    ];
  }

  #open(place: Provider, { url, sealedKey }: Saved): Provider {
    const broken = (problem: string): Provider => ({ ...withKey(place, null), problem });
    if (url !== place.url) return broken(`The address of ${place.name} changed since your key was entered.`);
    try {
      return withKey(place, this.deps.secrets.open(sealedKey));
    } catch (error) {
      return broken(messageOf(error));
    }
  }

  #savedBy(personId: string): Saved[] {
    return this.#saved.get().filter((entry) => entry.personId === personId);
  }

  #without(personId: string, providerId?: string): Saved[] {
    return this.#saved
      .get()
      .filter((entry) => entry.personId !== personId || entry.providerId !== (providerId ?? entry.providerId));
  }
}

function withKey({ kind, id, baseUrl, format }: Provider, apiKey: string | null): Provider {
  return { ...makeProvider({ ...kind, format: () => format }, { id, baseUrl, apiKey }), source: "person" };
}
