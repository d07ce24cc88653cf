import { z } from "zod";
import type { AgentOptions } from "@/lib/agents/inputs";
import { AppError } from "@/lib/errors";
import type { ModelChoice } from "@/lib/session/types";
import type { Deps } from "@/server/services";
import type { Setting } from "@/server/store/settings";
import { holdsSecret } from "./secret-variables";

const storedAgentSchema = z.object({
  name: z.string().default(""),
  command: z.string().default(""),
  args: z.array(z.string()).default([]),
  /** Sealed, since keys go here. */
  env: z.record(z.string(), z.string()).default({}),
  useProviderKeys: z.boolean().default(true),
  /** As it last listed them. */
  models: z.array(z.object({ id: z.string(), name: z.string() })).default([]),
});
type StoredAgent = z.infer<typeof storedAgentSchema>;

export interface AgentSettings {
  ids(): string[];
  get(id: string): StoredAgent;
  /** The agent's variables in plain text. In a team, secrets that were stored before it was one are left out. */
  env(id: string): Record<string, string>;
  save(id: string, options: AgentOptions): Promise<void>;
  patch(id: string, patch: { useProviderKeys?: boolean; models?: ModelChoice[] }): Promise<void>;
  remove(id: string): Promise<void>;
  /** The Node that runs agents, or empty to choose one. */
  node: Setting<string>;
  keepUploads: Setting<boolean>;
  /** The workspaces whose own agent configuration a person has agreed to. */
  trusted: Setting<string[]>;
}

export function createAgentSettings({
  config,
  settings,
  secrets,
}: Deps<"config" | "settings" | "secrets">): AgentSettings {
  const agents = settings.define("agents.hosted", z.record(z.string(), storedAgentSchema), {});
  const get = (id: string): StoredAgent => new Map(Object.entries(agents.get())).get(id) ?? storedAgentSchema.parse({});
  const patch = (id: string, change: Partial<StoredAgent>): Promise<void> =>
    agents.set({ ...agents.get(), [id]: { ...get(id), ...change } });
  return {
    ids: () => Object.keys(agents.get()),
    get,
    env: (id) =>
      Object.fromEntries(
        Object.entries(get(id).env)
          .map(([name, sealed]) => [name, secrets.open(sealed)] as const)
          .filter(([name, value]) => !(config.team && holdsSecret(name, value))),
      ),
    async save(id, { env, ...rest }) {
      const [secret] = Object.entries(env).find(([name, value]) => config.team && holdsSecret(name, value ?? "")) ?? [];
      if (secret) {
        throw new AppError(
          "bad_request",
          `Every editor could read ${secret} from a terminal. Add the key in Settings → Models, and give {openai.key} or the like as the value.`,
        );
      }
      const stored = new Map(Object.entries(get(id).env));
      const sealed = Object.entries(env).map(([name, value]) => [
        name,
        (value === null && stored.get(name)) || secrets.seal(value ?? ""),
      ]);
      return patch(id, { ...rest, env: Object.fromEntries(sealed) });
    },
    patch,
    remove: (id) => agents.set(Object.fromEntries(Object.entries(agents.get()).filter(([key]) => key !== id))),
    node: settings.define("agents.node", z.string(), ""),
    keepUploads: settings.define("agents.keepUploads", z.boolean(), false),
    trusted: settings.define("agents.trustedWorkspaces", z.array(z.string()), []),
  };
}
