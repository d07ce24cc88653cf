import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import releases from "@/config/backends.json" with { type: "json" };
import type { Model } from "@/test/support/model";
import { modernNode } from "@/test/tools/locations";
import { agentsFolder } from "./locations";

const QUIET = { privacy: { usageStatisticsEnabled: false }, general: { enableAutoUpdate: false } };

/** What a person would have in their home folder to keep each agent from calling anything but its model. */
const HOME_FILES = {
  ".gemini/settings.json": JSON.stringify({ ...QUIET, general: { ...QUIET.general, maxAttempts: 1 } }),
  ".qwen/settings.json": JSON.stringify({
    ...QUIET,
    memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
  }),
  ".codex/config.toml": [
    'model = "gpt-5.5"',
    "check_for_update_on_startup = false",
    "analytics = { enabled = false }",
    "feedback = { enabled = false }",
    "features = { plugins = false, apps = false }",
  ].join("\n"),
};

function on(...names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, "1"]));
}

/** The server's environment for a test with real agents: every provider is the scripted model, and telemetry is off. */
export function agentEnv(model: Model, id?: string): Record<string, string> {
  return {
    ...model.env,
    GEMINI_API_KEY: "dummy",
    GOOGLE_GEMINI_BASE_URL: model.url,
    GEMINI_MODEL: "gemini-2.5-pro",
    OPENAI_API_KEY: "dummy",
    OPENAI_BASE_URL: `${model.url}/v1`,
    ...(id === "qwen" && { WHEELHOUSE_MODEL: "openai:qwen3-coder-plus" }),
    WHEELHOUSE_AGENT_NODE: modernNode,
    ...on("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING"),
    ...on("OPENCODE_PURE", "OPENCODE_DISABLE_AUTOUPDATE", "OPENCODE_DISABLE_MODELS_FETCH"),
    ...on("OPENCODE_DISABLE_DEFAULT_PLUGINS", "OPENCODE_DISABLE_LSP_DOWNLOAD"),
    npm_config_offline: "true",
  };
}

/** Puts the pinned agents on a test server's PATH. Start that server with `agentEnv`. */
export function installAgents(scratch: { base: string; home: string }): void {
  for (const { bin } of Object.values(releases)) {
    symlinkSync(join(agentsFolder, "node_modules/.bin", bin), join(scratch.base, "bin", bin));
  }
  // OpenCode would download its own.
  symlinkSync(rgPath, join(scratch.base, "bin/rg"));
  for (const [path, text] of Object.entries(HOME_FILES)) {
    mkdirSync(dirname(join(scratch.home, path)), { recursive: true });
    writeFileSync(join(scratch.home, path), text);
  }
}
