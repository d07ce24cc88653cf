import releases from "@/config/backends.json";
import type { Profile } from "./types";
import { defined } from "./variables";

/** An `ask` rule outranks every `allow` rule, and Claude's own idea of a harmless command. */
const ALWAYS_ASK = ["Bash", "Read", "Grep", "Edit", "Write", "NotebookEdit", "WebFetch", "mcp__*"];

/** Plan mode is ours to set, and the others would run commands that the guard does not see as such. */
const WITHHELD = ["EnterPlanMode", "ExitPlanMode", "Monitor", "PowerShell"];

export const claude: Profile = {
  id: "claude-code-acp",
  release: releases["claude-code-acp"],
  steering: true,
  rewind: true,
  askingMode: "default",
  providers: ["anthropic"],
  formats: ["anthropic"],
  signIn: { args: ["--cli", "auth", "login"] },
  enforces: ["systemPrompt", "tools", "disallowedTools", "maxTurns"],
  toolNames: {
    read_file: ["Read"],
    write_file: ["Write"],
    edit_file: ["Edit"],
    bash: ["Bash"],
    glob: ["Glob"],
    grep: ["Grep"],
    fetch: ["WebFetch"],
    todos: ["TodoWrite"],
    ask_user: ["AskUserQuestion"],
  },
  projectConfig: {
    paths: [".claude", ".mcp.json"],
    instructions: "CLAUDE.md",
  },
  opensMentions: true,
  files: {},
  uploads: { inlinePdf: true },
  errorText: /^(Failed to authenticate\.|API Error: |Not logged in ·|Invalid API key ·)/,
  launch: ({ providers: [provider], trusted, tools, denied, setup }) => ({
    env: defined({
      ANTHROPIC_API_KEY: provider?.apiKey,
      ANTHROPIC_BASE_URL: provider?.baseUrl,
      ANTHROPIC_MODEL: setup.provider?.model,
      // By default a bad key is retried for three minutes, in silence.
      CLAUDE_CODE_MAX_RETRIES: "2",
      DISABLE_AUTOUPDATER: "1",
    }),
    sessionMeta: {
      claudeCode: {
        options: {
          settingSources: trusted ? ["user", "project", "local"] : ["user"],
          settings: { permissions: { ask: ALWAYS_ASK } },
          disallowedTools: [...WITHHELD, ...denied],
          tools: tools ?? undefined,
          maxTurns: setup.maxTurns,
          // Otherwise a resumed session keeps the system prompt of its first request.
          extraArgs: { "system-prompt-snapshot": "off" },
        },
      },
    },
  }),
};
