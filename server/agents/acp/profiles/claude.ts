import releases from "@/config/backends.json";
import type { Profile } from "./types";
import { defined } from "./variables";

/** An `ask` rule outranks every `allow` rule, and Claude's own idea of a harmless command. */
const ALWAYS_ASK = ["Bash", "Edit", "Write", "NotebookEdit", "WebFetch", "mcp__*"];

export const claude: Profile = {
  id: "claude-code-acp",
  release: releases["claude-code-acp"],
  steering: true,
  rewind: true,
  askingMode: "default",
  providers: ["anthropic"],
  signIn: { args: ["--cli", "auth", "login"] },
  enforces: ["systemPrompt", "tools", "maxTurns"],
  toolNames: {
    read_file: ["Read"],
    write_file: ["Write"],
    edit_file: ["Edit"],
    bash: ["Bash"],
    glob: ["Glob"],
    list_files: ["Glob"],
    grep: ["Grep"],
    fetch: ["WebFetch"],
    todos: ["TodoWrite"],
    ask_user: ["AskUserQuestion"],
  },
  projectConfig: {
    paths: [".claude", ".mcp.json"],
    instructions: "CLAUDE.md",
  },
  files: {},
  uploads: { inlinePdf: true },
  errorText: /^(Failed to authenticate\.|API Error: |Not logged in ·|Invalid API key ·)/,
  launch: ({ providers: [provider], trusted, tools, setup }) => ({
    env: defined({
      ANTHROPIC_API_KEY: provider?.apiKey,
      ANTHROPIC_BASE_URL: provider?.baseUrl,
      // By default a bad key is retried for three minutes, in silence.
      CLAUDE_CODE_MAX_RETRIES: "2",
      DISABLE_AUTOUPDATER: "1",
    }),
    sessionMeta: {
      claudeCode: {
        options: {
          settingSources: trusted ? ["user", "project", "local"] : ["user"],
          settings: { permissions: { ask: ALWAYS_ASK } },
          disallowedTools: ["EnterPlanMode", "ExitPlanMode"],
          tools: tools ?? undefined,
          maxTurns: setup.maxTurns,
        },
      },
    },
  }),
};
