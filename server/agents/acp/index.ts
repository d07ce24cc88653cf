import type { AgentOptions } from "@/lib/agents/inputs";
import { createEmitter } from "@/lib/emitter";
import { AppError } from "@/lib/errors";
import type { AgentSetup, BackendSource } from "@/server/agents/types";
import type { Deps } from "@/server/services";
import { createAgentSettings } from "./agent-settings";
import { type BackendDeps, createBackend, findProgram, nameOf, type Program } from "./backend";
import { createInstaller, type InstallState } from "./installer";
import { type Installed, nodeVersion, onPath } from "./locate";
import { customProfile, PROFILES } from "./profiles";
import type { Profile, Release } from "./profiles/types";
import { configPathsIn } from "./project-config";
import { unenforceable } from "./restrictions";
import { createUploadCopies } from "./upload-copies";

const NO_TEAM_SIGN_IN =
  "On a team server, everyone who can run code in a workspace could read a subscription's sign-in. " +
  "Add an API key in Settings instead: it never enters a workspace.";

/** What the browser may know of one agent. */
export interface AgentOverview {
  id: string;
  name: string;
  state: Program["state"];
  detail: string | null;
  release: Release | null;
  installed: Installed | null;
  install: InstallState | null;
  canSignIn: boolean;
  /** The configured providers whose key it can use, and whether it is given them. */
  providers: string[];
  useProviderKeys: boolean;
  command: string;
  args: string[];
  envNames: string[];
}

interface SignIn {
  name: string;
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** The agents that run as processes of their own and speak the Agent Client Protocol. */
export interface HostedAgents extends BackendSource {
  overview(): Promise<{ agents: AgentOverview[]; node: string; keepUploads: boolean }>;
  /** `backends` is true when what can be started has changed, and false for the progress of an install. */
  onChange(listener: (backends: boolean) => void): () => void;
  /** The parts of a setup that this agent would not keep to, each as a phrase for a person. */
  unenforceable(id: string, setup: AgentSetup): string[];
  /** Resolves when the install has ended. A failure shows in the overview. */
  install(id: string): Promise<void>;
  cancelInstall(id: string): Promise<void>;
  /** Removes the copy in the data folder, or forgets a custom agent. */
  remove(id: string): Promise<void>;
  /** With `create`, adds a custom agent and refuses an id that is taken. */
  save(id: string, options: AgentOptions, create: boolean): Promise<void>;
  setUseProviderKeys(id: string, use: boolean): Promise<void>;
  setNode(path: string): Promise<void>;
  setKeepUploads(keep: boolean): Promise<void>;
  /** Whether a workspace's own agent configuration is loaded, and what it has. */
  trust(workspaceId: string): Promise<{ trusted: boolean; paths: string[] }>;
  setTrust(workspaceId: string, trusted: boolean): Promise<void>;
  /** The command that runs the agent's own sign-in in a terminal. */
  signIn(id: string): Promise<SignIn>;
}

type Needs = Deps<
  "config" | "log" | "lifetime" | "settings" | "secrets" | "workspaces" | "providers" | "usage" | "documents" | "mcp"
>;

export function createHostedAgents(services: Needs): HostedAgents {
  const { config, workspaces, providers, lifetime } = services;
  const changes = createEmitter<boolean>();
  const changed = (backends = true): void => changes.emit(backends);
  const agentSettings = createAgentSettings(services);
  const uploadCopies = createUploadCopies(services, agentSettings.keepUploads.get);
  const installer = createInstaller(services, changed);
  const deps: BackendDeps = { ...services, agentSettings, uploadCopies, changed: () => changed() };

  const swept = uploadCopies.sweep();
  lifetime.onClose(() => swept);

  function profiles(): Profile[] {
    const custom = agentSettings.ids().filter((id) => !PROFILES.some((profile) => profile.id === id));
    return [...PROFILES, ...custom.filter((id) => agentSettings.get(id).command).map(customProfile)];
  }

  function profileOf(id: string): Profile {
    const profile = profiles().find((candidate) => candidate.id === id);
    if (!profile) throw new AppError("not_found", `There is no agent "${id}".`);
    return profile;
  }

  async function describe(profile: Profile): Promise<AgentOverview> {
    const { id } = profile;
    const program = await findProgram(deps, profile);
    const { command, args, env, useProviderKeys } = agentSettings.get(id);
    return {
      ...{ id, command, args, useProviderKeys },
      name: nameOf(deps, profile),
      state: program.state,
      detail: program.state === "ready" ? null : program.detail,
      release: profile.release ?? null,
      installed: program.installed,
      install: installer.state(id),
      canSignIn: !config.team && program.state === "ready" && profile.signIn !== undefined,
      providers: profile.providers.filter((provider) => providers.access(provider)),
      envNames: Object.keys(env),
    };
  }

  return {
    backends: () => profiles().map((profile) => createBackend(deps, profile)),
    overview: async () => ({
      agents: await Promise.all(profiles().map(describe)),
      node: agentSettings.node.get(),
      keepUploads: agentSettings.keepUploads.get(),
    }),
    onChange: changes.on,
    unenforceable: (id, setup) => unenforceable(profileOf(id), setup),
    async install(id) {
      const { release } = profileOf(id);
      if (!release) throw new AppError("bad_request", "A custom agent is installed by whoever configured it.");
      await installer.install(id, release);
    },
    cancelInstall: installer.cancel,
    async remove(id) {
      if (profileOf(id).release) return installer.uninstall(id);
      await agentSettings.remove(id);
      changed();
    },
    async save(id, options, create) {
      if (create && (id === "builtin" || profiles().some((profile) => profile.id === id))) {
        throw new AppError("conflict", `The id "${id}" is taken.`);
      }
      if ((create || !profileOf(id).release) && !(options.name && options.command)) {
        throw new AppError("bad_request", "A custom agent needs a name and a command.");
      }
      if (options.command && !(await onPath(config, options.command))) {
        const advice = "Give a program on PATH or an absolute path, and put its arguments in their own field.";
        throw new AppError("bad_request", `"${options.command}" was not found. ${advice}`);
      }
      await agentSettings.save(id, options);
      changed();
    },
    async setUseProviderKeys(id, useProviderKeys) {
      await agentSettings.patch(profileOf(id).id, { useProviderKeys, models: [] });
      changed();
    },
    async setNode(path) {
      const file = path && (await onPath(config, path));
      if (path && !(file && (await nodeVersion(file)))) {
        throw new AppError("bad_request", `"${path}" is not a Node program. Give the absolute path of "node".`);
      }
      await agentSettings.node.set(path);
      changed();
    },
    async setKeepUploads(keep) {
      await agentSettings.keepUploads.set(keep);
      changed(false);
    },
    trust: async (workspaceId) => ({
      trusted: agentSettings.trusted.get().includes(workspaceId),
      paths: await configPathsIn(workspaces.runner(workspaceId), PROFILES),
    }),
    async setTrust(workspaceId, trusted) {
      const others = agentSettings.trusted.get().filter((id) => id !== workspaceId);
      await agentSettings.trusted.set(trusted ? [...others, workspaceId] : others);
      changed(false);
    },
    async signIn(id) {
      if (config.team) throw new AppError("forbidden", NO_TEAM_SIGN_IN);
      const profile = profileOf(id);
      const name = nameOf(deps, profile);
      const program = await findProgram(deps, profile);
      if (program.state !== "ready") throw new AppError("unavailable", program.detail);
      if (!profile.signIn) throw new AppError("bad_request", `Sign in to ${name} with its own command, in a terminal.`);
      const { args, env } = profile.signIn;
      return {
        name: `Sign in to ${name}`,
        // From the home folder, so that the agent loads nothing from the repository.
        command: "sh",
        args: ["-c", 'cd && exec "$@"', "sh", program.command, ...program.args, ...args],
        env: { ...env, ...agentSettings.env(id) },
      };
    },
  };
}
