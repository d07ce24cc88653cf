import { mkdir } from "node:fs/promises";
import { AppError } from "@/lib/errors";
import { createAgentTypes } from "./agent-types";
import { createHostedAgents } from "./agents/acp";
import { createBuiltinAgents } from "./agents/builtin";
import { createBackends } from "./agents/registry";
import { type Listening, listen } from "./api/server";
import { listenAsStandby } from "./api/standby";
import { createAudit } from "./audit";
import { createSecrets } from "./auth/secrets";
import { Automations } from "./automation";
import { createChatApi } from "./chat-api";
import { createCheckpoints } from "./checkpoints";
import { type Config, takeDatabaseUrl } from "./config";
import { createDocuments } from "./documents";
import { createExtensions } from "./extensions";
import { fullDiskError } from "./full-disk";
import { createGit } from "./git";
import { createLanguages } from "./languages";
import { Lifetime } from "./lifetime";
import { createMcp } from "./mcp";
import { createMemory } from "./memory";
import { connectMemory } from "./memory/for-agents";
import { createLog } from "./ops/log";
import { createMonitor } from "./ops/monitor";
import { createRedactor } from "./ops/redactor";
import { createPlugins } from "./plugins";
import { createPolicy } from "./policy";
import { createPresence } from "./presence";
import { createPreviews } from "./previews";
import { createPrompts } from "./prompts";
import { createProviders } from "./providers";
import { writeServerFile } from "./server-file";
import type { Deps, Services } from "./services";
import { createSessionTools } from "./session-tools";
import { createSessions } from "./sessions";
import { openStore } from "./store/database";
import { loadSettings } from "./store/settings";
import { createSubSessions } from "./sub-sessions";
import { createTeam } from "./team";
import { createTerminals } from "./terminals";
import { createUploads } from "./uploads";
import { createUsage } from "./usage";
import { createWorkspaces, existingFolder } from "./workspaces";

export interface App extends Listening {
  services: Services;
  close(): Promise<void>;
}

export interface StartHooks {
  /** Another server leads, and this one waits at `url`. Without this hook it refuses to start. */
  onStandby?(url: string): void;
  onDeposed?(reason: AppError): void;
}

/** The composition root: builds every service and starts listening. */
export async function startApp(config: Config, { onStandby, onDeposed }: StartHooks = {}): Promise<App> {
  const databaseUrl = takeDatabaseUrl(config);
  const redactor = createRedactor(config.env);
  const log = createLog(config.env, redactor);
  const lifetime = new Lifetime((error) => log.error({ err: error }, "Could not release a resource"));
  try {
    await existingFolder(config.folder);
    await mkdir(config.dataDir, { recursive: true, mode: 0o700 }).catch((error: NodeJS.ErrnoException) => {
      throw new AppError(
        "unavailable",
        `Cannot create the data folder ${config.dataDir} (${error.code}). Pass another --data-dir.`,
      );
    });
    let standby: Awaited<ReturnType<typeof listenAsStandby>> | undefined;
    lifetime.onClose(() => standby?.close());
    const standBy = async (): Promise<void> => {
      standby = await listenAsStandby(config);
      onStandby?.(standby.url);
    };
    const succession = { standBy: onStandby && standBy, deposed: onDeposed };
    const store = await openStore({ config, log, lifetime }, databaseUrl, succession);
    const services = await buildServices({ config, redactor, log, lifetime, store, db: store.db });
    connectMemory(services);
    if (services.team) (await import("./team/eviction")).endWorkWithAccess(services.team, services);
    await services.agentTypes.load();
    await standby?.close();
    const listening = await listen(services);
    await services.automations.start();
    await writeServerFile(services, config.team ? { ...listening, token: "" } : listening);
    lifetime.onClose(store.stopWaiting);
    lifetime.onClose(() => services.workspaces.volumes?.stopWaiting());
    return { ...listening, services, close: () => lifetime.close() };
  } catch (error) {
    await lifetime.close();
    throw fullDiskError(error) ?? error;
  }
}

function buildServices(core: Deps<"config" | "redactor" | "log" | "lifetime" | "store" | "db">): Promise<Services> {
  return Promise.resolve(core)
    .then(provide("settings", loadSettings))
    .then(provide("secrets", createSecrets))
    .then(provide("audit", createAudit))
    .then(provide("workspaces", createWorkspaces))
    .then(provide("team", createTeam))
    .then(provide("providers", createProviders))
    .then(provide("usage", createUsage))
    .then(provide("documents", createDocuments))
    .then(provide("terminals", createTerminals))
    .then(provide("previews", createPreviews))
    .then(provide("languages", createLanguages))
    .then(provide("sessionTools", createSessionTools))
    .then(provide("mcp", createMcp))
    .then(provide("policy", createPolicy))
    .then(provide("checkpoints", createCheckpoints))
    .then(provide("git", createGit))
    .then(provide("uploads", createUploads))
    .then(provide("prompts", createPrompts))
    .then(provide("builtinAgents", createBuiltinAgents))
    .then(provide("hostedAgents", createHostedAgents))
    .then(provide("backends", createBackends))
    .then(provide("extensions", createExtensions))
    .then(provide("memory", createMemory))
    .then(provide("agentTypes", createAgentTypes))
    .then(provide("sessions", createSessions))
    .then(provide("presence", createPresence))
    .then(provide("monitor", createMonitor))
    .then(provide("subSessions", createSubSessions))
    .then(provide("chatApi", createChatApi))
    .then(provide("automations", Automations.create))
    .then(provide("plugins", createPlugins));
}

/** Adds one service. The types refuse a service that needs one not yet built. */
function provide<Name extends keyof Services, Needs>(
  name: Name,
  create: (deps: Needs) => Services[Name] | Promise<Services[Name]>,
): <Built extends Needs>(built: Built) => Promise<Built & Deps<Name>> {
  return async (built) => ({ ...built, ...({ [name]: await create(built) } as Deps<Name>) });
}
