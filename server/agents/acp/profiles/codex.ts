import { z } from "zod";
import releases from "@/config/backends.json";
import type { McpServerConfig } from "@/server/mcp/types";
import { relayScript } from "./codex-relay";
import type { Profile } from "./types";
import { defined } from "./variables";

const KEY_VARIABLE = "CODEX_PROVIDER_API_KEY";

const failedMeta = z.object({ codex: z.object({ threadStatus: z.object({ type: z.literal("systemError") }) }) });
const mcpInput = z.object({ server: z.string(), tool: z.string(), arguments: z.unknown() });

/** Servers that come over ACP have their read-only tools called unasked. One that is configured here takes their place. */
function mcpConfig(server: McpServerConfig): object {
  const transport =
    server.type === "stdio"
      ? { command: server.command, args: server.args, env: server.env }
      : { url: server.url, http_headers: server.headers };
  return { ...transport, default_tools_approval_mode: "prompt" };
}

export const codex: Profile = {
  id: "codex",
  release: releases.codex,
  steering: true,
  rewind: true,
  askingMode: "read-only",
  providers: ["openai"],
  formats: ["openai", "openai-compatible"],
  signIn: { args: ["cli", "login", "--device-auth"] },
  enforces: ["systemPrompt"],
  launchesWithPrompt: ["replace"],
  projectConfig: { paths: [".codex"], instructions: "AGENTS.md" },
  files: { needsFolders: true },
  uploads: {},
  unguardedCommands: /^\s*\/review(-branch|-commit)?(\s|$)/i,
  async launch({ providers: [provider], trusted, root, mcpServers, setup, file, program }) {
    const { systemPrompt } = setup;
    const config = {
      model: setup.provider?.model,
      projects: { [root]: { trust_level: trusted ? "trusted" : "untrusted" } },
      model_instructions_file:
        systemPrompt?.mode === "replace" ? await file("system.md", systemPrompt.text) : undefined,
      mcp_servers: Object.fromEntries(mcpServers.map((server) => [server.name, mcpConfig(server)])),
      // Both hold secrets.
      shell_environment_policy: { set: { CODEX_CONFIG: "", [KEY_VARIABLE]: "" } },
      // A provider of our own, since its `api-key` sign-in would copy the key into the person's home folder.
      ...(provider && {
        model_provider: "wheelhouse",
        model_providers: {
          wheelhouse: {
            name: "Wheelhouse",
            base_url: provider.baseUrl ?? "https://api.openai.com/v1",
            wire_api: "responses",
            env_key: provider.apiKey ? KEY_VARIABLE : undefined,
            request_max_retries: 2,
            stream_max_retries: 2,
          },
        },
      }),
    };
    return {
      env: defined({
        [KEY_VARIABLE]: provider?.apiKey,
        MODEL_PROVIDER: provider && "wheelhouse",
        CODEX_CONFIG: JSON.stringify(config),
        CODEX_PATH: await file("codex", relayScript(program)),
        INITIAL_AGENT_MODE: "read-only",
        NO_BROWSER: "1",
      }),
    };
  },
  action({ input }) {
    const mcp = mcpInput.safeParse(input).data;
    return mcp && { type: "tool", name: `mcp__${mcp.server}__${mcp.tool}`, input: mcp.arguments };
  },
  reportsFailure: (update) => failedMeta.safeParse(update._meta).success,
};
