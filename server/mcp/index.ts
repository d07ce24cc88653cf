import { z } from "zod";
import { createEmitter } from "@/lib/emitter";
import { AppError, messageOf } from "@/lib/errors";
import type { Deps } from "@/server/services";
import type { Setting } from "@/server/store/settings";
import { placesApart } from "./apart";
import { Link } from "./link";
import { digestOf, PROJECT_FILE, readProjectServers } from "./project-servers";
import { DEFAULT_TIMEOUT_SECONDS, StoredServers } from "./stored-servers";
import type { Mcp, McpServerConfig, McpState, McpTool } from "./types";

const IDLE: McpState = { state: "idle", error: null, tools: [] };

type Failure = { server: string; error: string };

export function createMcp(
  deps: Deps<"config" | "lifetime" | "settings" | "secrets" | "sessionTools" | "workspaces">,
): Mcp {
  const { workspaces, settings } = deps;
  const stored = new StoredServers(deps);
  const links = new Map<string, Link>();
  const registered = new Map<string, { plugin: string; config: McpServerConfig }>();
  const changes = createEmitter();
  const placeApart = placesApart(deps);
  const keyOf = (workspaceId: string, config: McpServerConfig): string => `${workspaceId} ${digestOf(config)}`;

  const isStored = (name: string): boolean => stored.list().some((server) => server.name === name);
  const added = () => [...registered.values()].filter(({ config }) => !isStored(config.name));

  /** For each name, the digest of the entry that a person agreed to. */
  function consents(workspaceId: string): Setting<[string, string][]> {
    const { id, parentId } = workspaces.get(workspaceId);
    return settings.define(`mcp.consent.${parentId ?? id}`, z.array(z.tuple([z.string(), z.string()])), []);
  }

  /** Whoever can run code in a workspace can read the variables of its processes, and stand in for its addresses. */
  function runsApart(config: McpServerConfig): boolean {
    if (!deps.config.team) return false;
    const keys = Object.keys(config.type === "stdio" ? config.env : config.headers);
    const server = stored.list().find(({ name }) => name === config.name);
    if (server) return !server.inWorkspace && keys.some((key) => key in server.sealed);
    return keys.length > 0 && registered.has(config.name);
  }

  function linkOf(workspaceId: string, config: McpServerConfig): Link {
    const key = keyOf(workspaceId, config);
    const link =
      links.get(key) ??
      new Link({
        config,
        timeoutSeconds:
          stored.list().find(({ name }) => name === config.name)?.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
        place: runsApart(config)
          ? placeApart
          : async () => ({ runner: workspaces.runner(workspaceId), close: async () => {} }),
        version: deps.config.version,
        onChange: changes.emit,
        onIdle: () => void disconnect((_, other) => other === key),
      });
    links.set(key, link);
    return link;
  }

  async function disconnect(matches: (config: McpServerConfig, key: string) => boolean): Promise<void> {
    const ended = [...links].filter(([key, link]) => matches(link.options.config, key));
    for (const [key] of ended) links.delete(key);
    changes.emit();
    await Promise.all(ended.map(([, link]) => link.close()));
  }

  async function offers(workspaceId: string) {
    const { servers, errors } = await readProjectServers(workspaces.runner(workspaceId));
    const agreed = new Map(consents(workspaceId).get());
    const offered = servers.map((config) => {
      const digest = digestOf(config);
      const shadowed = isStored(config.name) || registered.has(config.name);
      return { config, digest, shadowed, enabled: !shadowed && agreed.get(config.name) === digest };
    });
    return { offered, errors };
  }

  async function enabled(workspaceId: string): Promise<{ configs: McpServerConfig[]; failures: Failure[] }> {
    const configs: McpServerConfig[] = [];
    const failures: Failure[] = [];
    for (const server of stored.list().filter((server) => server.enabled)) {
      try {
        configs.push(stored.open(server));
      } catch (error) {
        failures.push({ server: server.name, error: messageOf(error) });
      }
    }
    for (const { config } of added()) configs.push(config);
    for (const offer of (await offers(workspaceId)).offered) if (offer.enabled) configs.push(offer.config);
    return { configs, failures };
  }

  deps.lifetime.onClose(() => disconnect(() => true));

  return {
    onChange: changes.on,
    servers: async (workspaceId) => (await enabled(workspaceId)).configs,
    forAgent(workspaceId, server, released) {
      if (!runsApart(server)) return server;
      const tools = async (): Promise<McpTool[]> => {
        const now = (await enabled(workspaceId)).configs.find(({ name }) => name === server.name);
        return now ? linkOf(workspaceId, now).tools("own") : [];
      };
      return deps.sessionTools.offer(server.name, tools, released);
    },
    async tools(workspaceId, servers) {
      const { configs, failures } = servers
        ? { configs: servers, failures: [] as Failure[] }
        : await enabled(workspaceId);
      const results = await Promise.allSettled(configs.map((config) => linkOf(workspaceId, config).tools()));
      for (const [index, result] of results.entries()) {
        if (result.status === "rejected")
          failures.push({ server: configs[index]?.name ?? "", error: messageOf(result.reason) });
      }
      return { tools: results.flatMap((result) => (result.status === "fulfilled" ? result.value : [])), failures };
    },
    async overview(workspaceId) {
      const [{ offered, errors }, { configs, failures }] = await Promise.all([
        offers(workspaceId),
        enabled(workspaceId),
      ]);
      const stateOf = (name: string): McpState => {
        const error = failures.find(({ server }) => server === name)?.error;
        if (error) return { ...IDLE, state: "failed", error };
        const config = configs.find((other) => other.name === name);
        return (config && links.get(keyOf(workspaceId, config))?.status) ?? IDLE;
      };
      return {
        configured: stored
          .list()
          .map(({ sealed, ...server }) => ({ ...server, ...stateOf(server.name), secretNames: Object.keys(sealed) })),
        added: added().map(({ plugin, config: { name } }) => ({ name, plugin, ...stateOf(name) })),
        offered: offered.map((offer) => ({ ...offer, ...(offer.enabled ? stateOf(offer.config.name) : IDLE) })),
        offerErrors: errors,
      };
    },
    register(plugin, config) {
      const holder = registered.get(config.name)?.plugin;
      if (holder) throw new Error(`The plugin ${holder} has already added an MCP server named ${config.name}.`);
      registered.set(config.name, { plugin, config });
      changes.emit();
      return () => {
        registered.delete(config.name);
        void disconnect((other) => digestOf(other) === digestOf(config));
      };
    },
    async save(server, { isNew }) {
      await stored.save(server, isNew);
      await disconnect(({ name }) => name === server.name);
    },
    async remove(server) {
      await stored.remove(server);
      await disconnect(({ name }) => name === server);
    },
    async consent(workspaceId, { name, digest, enabled }) {
      if (
        enabled &&
        !(await offers(workspaceId)).offered.some((offer) => offer.config.name === name && offer.digest === digest)
      ) {
        throw new AppError(
          "conflict",
          `${PROJECT_FILE} has changed since it was shown. Read it again before you allow it.`,
        );
      }
      const setting = consents(workspaceId);
      const before = new Map(setting.get()).get(name);
      const others = setting.get().filter(([other]) => other !== name);
      await setting.set(enabled ? [...others, [name, digest]] : others);
      await disconnect((config) => digestOf(config) === before);
    },
    async reconnect(workspaceId, name) {
      const config = (await enabled(workspaceId)).configs.find((other) => other.name === name);
      if (!config) throw new AppError("not_found", `No MCP server named ${name} is switched on.`);
      await disconnect((_, key) => key === keyOf(workspaceId, config));
      await Promise.allSettled([linkOf(workspaceId, config).tools()]);
    },
  };
}
