import { AgentError } from "@/lib/errors";
import type { Backend, BackendStatus } from "@/server/agents/types";
import type { Deps } from "@/server/services";
import type { AgentSettings } from "./agent-settings";
import { findInstalled, findNode, type Installed, installFolder, onPath } from "./locate";
import type { Profile } from "./profiles/types";
import { unenforceable } from "./restrictions";
import type { UploadCopies } from "./upload-copies";

export interface BackendDeps
  extends Deps<"config" | "log" | "workspaces" | "providers" | "usage" | "documents" | "mcp"> {
  agentSettings: AgentSettings;
  uploadCopies: UploadCopies;
  changed(): void;
}

/** How an agent is run, or why it cannot be. */
export type Program = { installed: Installed | null } & (
  | { state: "ready"; command: string; args: string[] }
  | { state: "not_installed" | "unsupported"; detail: string }
);

export function nameOf({ agentSettings }: BackendDeps, profile: Profile): string {
  return profile.release?.name ?? agentSettings.get(profile.id).name;
}

/** `args` holds only what must come first, such as the script that Node runs. */
export async function findProgram(deps: BackendDeps, profile: Profile): Promise<Program> {
  const { config, agentSettings } = deps;
  const { command } = agentSettings.get(profile.id);
  const { release } = profile;
  const name = nameOf(deps, profile);
  if (command || !release) {
    const file = await onPath(config, command);
    return file
      ? { installed: null, state: "ready", command: file, args: [] }
      : { installed: null, state: "not_installed", detail: `The command of ${name}, "${command}", was not found.` };
  }
  const installed = await findInstalled(config, profile, release);
  if (!installed) return { installed, state: "not_installed", detail: `${name} is not installed.` };
  if (!installed.script) return { installed, state: "ready", command: installed.file, args: [] };
  const node = await findNode(config, agentSettings.node.get(), release.minNode);
  if (node) return { installed, state: "ready", command: node, args: [installed.file] };
  const detail = `${name} needs Node ${release.minNode} or later, and this server runs on ${process.versions.node}.`;
  return { installed, state: "unsupported", detail };
}

export function createBackend(deps: BackendDeps, profile: Profile): Backend {
  const name = nameOf(deps, profile);
  return {
    id: profile.id,
    name,
    abilities: { steering: profile.steering, rewind: profile.rewind, awaitsCheckpoint: false },
    async status(): Promise<BackendStatus> {
      const program = await findProgram(deps, profile);
      const detail = program.state === "ready" ? null : program.detail;
      return { state: program.state, detail, models: deps.agentSettings.get(profile.id).models };
    },
    async start(options) {
      const refused = unenforceable(profile, { ...options.setup, modelParams: undefined });
      if (refused.length > 0) {
        const message = `${name} cannot enforce ${refused.join(", or ")}.`;
        throw new AgentError({ kind: "other", message, advice: "Use another agent, or drop that restriction." });
      }
      const command = options.setup.process?.command;
      const program = command
        ? { state: "ready" as const, installed: null, command, args: [] }
        : await findProgram(deps, profile);
      if (program.state !== "ready") {
        const advice =
          program.state === "unsupported"
            ? "Name a newer Node in Settings → Agents, or start Wheelhouse with one."
            : `${profile.release ? "Install it" : "Correct the command"} in Settings → Agents, then send the message again.`;
        throw new AgentError({ kind: "not_installed", message: program.detail, advice });
      }
      if (program.installed?.source === "data folder") {
        await deps.workspaces.volumes?.mirror(options.workspaceId, installFolder(deps.config, profile.id));
      }
      const [{ openAccount, prepare }, { startAgent }] = await Promise.all([import("./prepare"), import("./agent")]);
      const account = openAccount(deps, profile, options);
      try {
        return await startAgent(await prepare(deps, { profile, name, program, account }, options), options);
      } catch (error) {
        account.close();
        throw error;
      }
    },
  };
}
