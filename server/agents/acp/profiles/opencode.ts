import { readFileSync } from "node:fs";
import { z } from "zod";
import releases from "@/config/backends.json";
import type { ProviderAccess } from "@/server/providers/types";
import type { LaunchContext, Profile } from "./types";

const UNASKED = ["glob", "list", "todowrite", "task", "skill"];
const outsideInput = z
  .object({ parentDir: z.string(), filepath: z.string(), directories: z.array(z.string()) })
  .partial();
const VERSION_PATHS: Record<string, string> = { anthropic: "/v1", google: "/v1beta" };

/** The last rule that matches wins, and a denied tool is not offered. */
function permissions({ tools, denied, mcpServers }: LaunchContext): Record<string, unknown> {
  const asking = Object.fromEntries(UNASKED.map((name) => [name, "allow"]));
  const refused = Object.fromEntries(denied.map((name) => [name, "deny"]));
  if (!tools) return { "*": "ask", ...asking, ...refused };
  const kept = [...tools, "external_directory", ...mcpServers.map(({ name }) => `${name}_*`)];
  return { "*": "deny", ...Object.fromEntries(kept.map((name) => [name, asking[name] ?? "ask"])), ...refused };
}

function providerConfig({ format, apiKey, baseUrl }: ProviderAccess, model: string | null): [string, object] {
  const options = { apiKey: apiKey ?? "none", baseURL: baseUrl ? baseUrl + (VERSION_PATHS[format] ?? "") : undefined };
  const models = model ? { [model]: {} } : {};
  return format === "openai-compatible"
    ? [format, { npm: "@ai-sdk/openai-compatible", options, models }]
    : [format, { options, models }];
}

/** Naming the providers keeps it from falling back on its own hosted models, which nobody chose. */
function providersConfig({ providers, defaultModel }: LaunchContext): object {
  if (providers.length === 0) return {};
  const entries = providers.map((provider) => providerConfig(provider, defaultModel(provider.id)));
  const models = providers.map(({ id }, index) => defaultModel(id) && `${entries[index]?.[0]}/${defaultModel(id)}`);
  return {
    provider: Object.fromEntries(entries),
    enabled_providers: entries.map(([id]) => id),
    model: models.find(Boolean) ?? undefined,
  };
}

function hasAvx2(): boolean {
  return process.platform === "linux" && /\bavx2\b/.test(readFileSync("/proc/cpuinfo", "latin1"));
}

export const opencode: Profile = {
  id: "opencode",
  release: releases.opencode,
  steering: false,
  rewind: false,
  askingMode: "build",
  fallbackModels: /^opencode\//,
  providers: ["anthropic", "openai", "google"],
  formats: ["anthropic", "openai", "openai-compatible", "google"],
  signIn: { args: ["auth", "login"] },
  enforces: ["systemPrompt", "tools", "disallowedTools"],
  toolNames: {
    read_file: ["read"],
    write_file: ["edit"],
    edit_file: ["edit"],
    bash: ["bash"],
    glob: ["glob"],
    list_files: ["list"],
    grep: ["grep"],
    fetch: ["webfetch"],
    todos: ["todowrite"],
  },
  mcpToolName: (server, tool) => `${server}_${tool}`,
  launchesWithPrompt: ["replace", "append"],
  projectConfig: { paths: [".opencode", "opencode.json", "opencode.jsonc"], instructions: "AGENTS.md" },
  files: { echoesWrites: true },
  asksBeforeTelling: ({ kind, input }) => kind === "read" && Object.keys(input).length === 0,
  uploads: {},
  async launch(context) {
    const { systemPrompt } = context.setup;
    const permission = permissions(context);
    const prompt = systemPrompt && (await context.file("system.md", systemPrompt.text));
    const config = {
      ...providersConfig(context),
      autoupdate: false,
      permission,
      agent: { build: { permission, prompt: systemPrompt?.mode === "replace" ? `{file:${prompt}}` : undefined } },
      instructions: systemPrompt?.mode === "append" ? [prompt] : [],
      // Otherwise a refused call ends the turn without a word.
      experimental: { continue_loop_on_deny: true },
      // Formatters and language servers are taken from the repository's own node_modules.
      ...(!context.trusted && { formatter: false, lsp: false }),
    };
    return {
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
        OPENCODE_DISABLE_PROJECT_CONFIG: context.trusted ? "0" : "1",
      },
    };
  },
  // Before a call leaves the workspace it asks for the folder, and then for the call itself.
  action({ input, kind }) {
    if (kind === "read" && Object.keys(input).length === 0) return { type: "read", paths: [] };
    const { parentDir, filepath = parentDir, directories } = outsideInput.safeParse(input).data ?? {};
    const paths = directories ?? (parentDir && filepath ? [filepath] : undefined);
    return paths && { type: "read", paths };
  },
  // The package's launcher only works after its install script has run, and we run none.
  nativeBinaries() {
    const base = `opencode-${process.platform}-${process.arch}`;
    const builds = process.arch === "x64" && !hasAvx2() ? [`${base}-baseline`, base] : [base, `${base}-baseline`];
    return [...builds, ...builds.map((build) => `${build}-musl`)].map((build) => `${build}/bin/opencode`);
  },
};
