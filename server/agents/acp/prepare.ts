import { createHash } from "node:crypto";
import { posix } from "node:path";
import { AgentError } from "@/lib/errors";
import type { AgentSetup, StartOptions } from "@/server/agents/types";
import { providerFromRequest } from "@/server/providers/provider";
import type { Runner } from "@/server/runner/types";
import type { AgentAccount } from "@/server/usage/types";
import type { BackendDeps } from "./backend";
import type { Conversation } from "./conversation";
import type { Profile } from "./profiles/types";
import { configPathsIn } from "./project-config";
import { nativeTools, permittedServers } from "./restrictions";
import { fillPlaceholders, providersNamedIn } from "./secret-variables";

const MAX_INSTRUCTION_BYTES = 64 * 1024;
const WRITE_FILE = 'mkdir -p "$1" && umask 077 && cat > "$1/$2.$$" && chmod u+x "$1/$2.$$" && mv "$1/$2.$$" "$1/$2"';

interface Subject {
  profile: Profile;
  name: string;
  program: { command: string; args: string[] };
  account: AgentAccount;
}

/** Decides which providers the agent may call. */
export function openAccount(deps: BackendDeps, profile: Profile, options: StartOptions): AgentAccount {
  const { agentSettings, providers } = deps;
  const { setup, personId, workspaceId } = options;
  const env = { ...agentSettings.env(profile.id), ...setup.process?.env };
  const sharesKeys = agentSettings.get(profile.id).useProviderKeys && !redirectsKeys(setup) && !namesOwnProvider(env);
  const brought = setup.provider && providerFromRequest(setup.provider);
  const named = redirectsKeys(setup) ? [] : providersNamedIn(agentSettings.env(profile.id));
  const ids = new Set([...(sharesKeys ? profile.providers : []), ...named]);
  const configured = [...ids].map((id) => () => providers.of(personId).access(id));
  return deps.usage.openAccount({ personId, workspaceId }, brought ? [() => brought] : configured);
}

/** Works out how the agent is started for this conversation: keys, trust, tools, prompt and MCP servers. */
export async function prepare(deps: BackendDeps, subject: Subject, options: StartOptions): Promise<Conversation> {
  const { agentSettings, providers } = deps;
  const { profile, name, program, account } = subject;
  const { workspaceId, setup, host } = options;
  const runner = deps.workspaces.runner(workspaceId);
  const stored = agentSettings.get(profile.id);
  const env = { ...fillPlaceholders(agentSettings.env(profile.id), account.access), ...setup.process?.env };

  const servers =
    setup.mcpServers ??
    (await deps.mcp.servers(workspaceId)).map((server) => deps.mcp.forAgent(workspaceId, server, account.ended));
  const mcpServers = permittedServers(servers, setup);

  const config = profile.projectConfig;
  const consented = agentSettings.trusted.get().includes(workspaceId);
  const found = consented ? [] : await configPathsIn(runner, [profile]);
  const trusted = consented || (config?.dropsMcp === true && found.length === 0);
  const notices =
    found.length > 0 ? [restrictedNotice(name, found, Boolean(config?.dropsMcp && mcpServers.length))] : [];
  const instructions = !trusted && config?.instructions ? await readInstructions(runner, config.instructions) : null;
  const systemPrompt = withInstructions(setup.systemPrompt, instructions);

  const access = account.access.filter(({ id }) => setup.provider || profile.providers.includes(id));
  const choices = providers.of(options.personId).choices();
  const args = [setup.process?.args, stored.args, profile.release?.args].find((list) => list?.length) ?? [];
  const launch = await profile.launch?.({
    root: runner.root,
    program: [program.command, ...program.args, ...args],
    setup: { ...setup, systemPrompt },
    ...nativeTools(profile, setup),
    mcpServers,
    trusted,
    providers: access,
    defaultModel: (id) =>
      setup.provider?.model ??
      choices.find((choice) => choice.id.startsWith(`${id}:`))?.id.slice(id.length + 1) ??
      null,
    file: (fileName, text) => writeStateFile(runner, fileName, text),
  });

  return {
    ...{ name, profile, workspaceId, runner, host, setup, mcpServers, notices, account },
    root: runner.root,
    documents: deps.documents,
    uploadCopies: deps.uploadCopies,
    log: deps.log.child({ agent: profile.id, session: options.sessionId }),
    usesProviderKey: access.length > 0,
    inTeam: deps.config.team,
    spawn: {
      command: program.command,
      args: [...program.args, ...args, ...(launch?.args ?? [])],
      env: { ...launch?.env, ...env },
    },
    sessionMeta: withMetadata(name, launch?.sessionMeta, setup.metadata),
    systemPrompt: systemPrompt && profile.launchesWithPrompt?.includes(systemPrompt.mode) ? undefined : systemPrompt,
    rememberModels(models) {
      if (setup.provider || setup.process) return;
      if (JSON.stringify(models) === JSON.stringify(agentSettings.get(profile.id).models)) return;
      agentSettings
        .patch(profile.id, { models })
        .then(deps.changed, (error) => deps.log.warn({ err: error }, "Could not store an agent's models"));
    },
  };
}

/** A stored key never goes to a program or an address that a request names. */
function redirectsKeys({ process }: AgentSetup): boolean {
  const variables = Object.entries(process?.env ?? {});
  return (
    Boolean(process?.command) ||
    variables.some(([name]) => /URL|PROXY|HOST|ENDPOINT|CONFIG|PROVIDER|HOME|PATH|OPTIONS/i.test(name)) ||
    [...(process?.args ?? []), ...variables.map(([, value]) => value)].some((text) => /:\/\/|proxy/i.test(text))
  );
}

/** Our key must not be paired with another address, nor our address with another key. */
function namesOwnProvider(env: Record<string, string>): boolean {
  return Object.keys(env).some((name) =>
    /^(ANTHROPIC|OPENAI|GEMINI|GOOGLE_GEMINI|CODEX)_(API_KEY|AUTH_TOKEN|BASE_URL)$/.test(name),
  );
}

/** The profile's own keys hold the rules that make the agent ask, and can name the address that gets our key. */
function withMetadata(
  name: string,
  own: Conversation["sessionMeta"],
  metadata: AgentSetup["metadata"],
): Conversation["sessionMeta"] {
  const taken = Object.keys(own ?? {}).find((key) => Object.hasOwn(metadata ?? {}, key));
  if (taken) {
    const message = `The metadata key "${taken}" is how Wheelhouse guards ${name}, and cannot be replaced.`;
    throw new AgentError({ kind: "other", message, advice: "Send the request without that key." });
  }
  return metadata ? { ...own, ...metadata } : own;
}

function restrictedNotice(name: string, paths: string[], losesMcp: boolean): string {
  return (
    `${name} is not loading this folder's ${paths.join(" and ")}, which could make it run commands` +
    `${losesMcp ? ". In this state it also uses no MCP servers" : ""}. To allow it, trust the folder in Settings → Agents.`
  );
}

async function readInstructions(runner: Runner, path: string): Promise<string | null> {
  const bytes = await runner.files.read(path, { offset: 0, length: MAX_INSTRUCTION_BYTES }).catch(() => null);
  const text = bytes && new TextDecoder().decode(bytes).replaceAll("\0", "").replaceAll("\r\n", "\n").trim();
  return text ? `The project's instructions, from ${path}:\n\n${text}` : null;
}

function withInstructions(prompt: AgentSetup["systemPrompt"], instructions: string | null): AgentSetup["systemPrompt"] {
  const text = [prompt?.text, instructions].filter(Boolean).join("\n\n");
  return text ? { mode: prompt?.mode ?? "append", text } : undefined;
}

/** Named by its content, so that conversations share a file and never change it under each other. */
async function writeStateFile(runner: Runner, name: string, text: string): Promise<string> {
  const folder = posix.join(runner.stateDir, "agents");
  const file = `${createHash("sha256").update(text).digest("hex").slice(0, 16)}-${name}`;
  const { code, stderr } = await runner.exec({
    command: "sh",
    args: ["-c", WRITE_FILE, "sh", folder, file],
    stdin: text,
  });
  if (code !== 0) throw new Error(`Could not write ${file}: ${stderr.trim()}`);
  return posix.join(folder, file);
}
