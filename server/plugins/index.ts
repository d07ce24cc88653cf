import PQueue from "p-queue";
import { z } from "zod";
import { AppError, messageOf } from "@/lib/errors";
import type { Deps } from "@/server/services";
import { Completions } from "./completions";
import { catchStrayErrors, type HostDeps, PluginHost } from "./host";
import { changePackage, findSources, pluginFolder, type Source } from "./sources";

const SETUP_LIMIT_MS = 10_000;

/** `values` is the plugin's settings, sealed. `error` is why it was disabled. */
const recordSchema = z.object({
  name: z.string(),
  enabled: z.boolean(),
  values: z.string().nullable(),
  error: z.string().nullable(),
});
type PluginRecord = z.infer<typeof recordSchema>;

export interface PluginInfo extends Pick<Source, "name" | "origin"> {
  enabled: boolean;
  problem: string | null;
  settingNames: string[];
}

export interface Plugins {
  list(): Promise<{ folder: string; plugins: PluginInfo[] }>;
  /** `settings`, if given, replaces them all. A plugin that fails to start stays off, and this rejects with why. */
  configure(name: string, change: { enabled: boolean; settings?: Record<string, string> }): Promise<void>;
  install(spec: string): Promise<void>;
  uninstall(name: string): Promise<void>;
}

type Needs = HostDeps & Deps<"config" | "settings" | "secrets" | "sessions" | "lifetime" | "backends">;

export async function createPlugins(deps: Needs): Promise<Plugins> {
  const { config, secrets, log, backends } = deps;
  const records = deps.settings.define("plugins", z.array(recordSchema), []);
  const hosts = new Map<string, PluginHost>();
  const waiting = new Map<string, string | null>();
  const completions = new Completions(deps, hosts, (name, problem) => waiting.set(name, problem));
  const changes = new PQueue({ concurrency: 1 });
  let stopCatching: (() => void) | undefined;
  deps.lifetime.onClose(() => stopCatching?.());

  const recordOf = (name: string): PluginRecord =>
    records.get().find((record) => record.name === name) ?? { name, enabled: false, values: null, error: null };
  const valuesOf = ({ values }: PluginRecord): Record<string, string> =>
    values ? JSON.parse(secrets.open(values)) : {};
  const update = (name: string, change: Partial<PluginRecord>): Promise<void> =>
    records.set([...records.get().filter((record) => record.name !== name), { ...recordOf(name), ...change }]);

  function stop(name: string): void {
    hosts.get(name)?.dispose();
    hosts.delete(name);
    backends.changed();
  }

  function disable(name: string, error: unknown): Promise<void> {
    log.error({ err: error, plugin: name }, "A plugin failed, and is disabled");
    stop(name);
    return update(name, { enabled: false, error: messageOf(error) }).catch((unstored: unknown) =>
      log.error({ err: unstored }, "Could not store that"),
    );
  }

  async function sourceOf(name: string): Promise<Source> {
    const source = (await findSources(config)).find((candidate) => candidate.name === name);
    if (!source) throw new AppError("not_found", `There is no plugin "${name}".`);
    return source;
  }

  async function start(name: string): Promise<void> {
    stopCatching ??= catchStrayErrors();
    const host = new PluginHost(deps, name, (error) => void disable(name, error));
    hosts.set(name, host);
    try {
      await host.call(async () => {
        const { default: setUp } = await (await sourceOf(name)).load();
        if (typeof setUp !== "function") throw new Error("Its default export is not a function.");
        await setUp(host.api(valuesOf(recordOf(name))));
      }, SETUP_LIMIT_MS);
    } catch (error) {
      if (hosts.get(name) === host) await disable(name, error);
      throw error;
    }
    backends.changed();
    completions.deliver();
  }

  // A failure is on record, and shows in settings.
  for (const { name } of records.get().filter(({ enabled }) => enabled)) await start(name).catch(() => {});

  return {
    list: async () => ({
      folder: pluginFolder(config),
      plugins: (await findSources(config)).map(({ name, origin }) => {
        const record = recordOf(name);
        return {
          name,
          origin,
          enabled: record.enabled,
          problem: record.error ?? waiting.get(name) ?? null,
          settingNames: Object.keys(valuesOf(record)),
        };
      }),
    }),
    configure: (name, { enabled, settings }) =>
      changes.add(async () => {
        await sourceOf(name);
        stop(name);
        await update(name, {
          enabled,
          error: null,
          ...(settings && { values: secrets.seal(JSON.stringify(settings)) }),
        });
        if (enabled) await start(name);
      }),
    install: (spec) => changes.add(() => changePackage(config, "install", spec)),
    uninstall: (name) =>
      changes.add(async () => {
        if ((await sourceOf(name)).origin !== "npm")
          throw new AppError("bad_request", `${name} was not installed from npm.`);
        stop(name);
        await records.set(records.get().filter((record) => record.name !== name));
        await changePackage(config, "uninstall", name);
      }),
  };
}
