import { z } from "zod";
import releases from "@/config/backends.json";
import type { Profile } from "./types";
import { defined } from "./variables";

const ALWAYS_ASK = [
  "run_shell_command",
  "write_file",
  "edit",
  "notebook_edit",
  "web_fetch",
  "read_file",
  "grep_search",
];

const questionsMeta = z.object({
  qwenQuestions: z.array(
    z.object({
      question: z.string(),
      options: z.array(z.object({ label: z.string() })),
      multiSelect: z.boolean().optional(),
    }),
  ),
});
const branchMeta = z.object({ "qwen.branchPoint": z.object({ checkpointUuid: z.string() }) });

export const qwen: Profile = {
  id: "qwen",
  release: releases.qwen,
  steering: false,
  rewind: true,
  askingMode: "default",
  providers: ["openai"],
  formats: ["openai", "openai-compatible"],
  signIn: { args: [] },
  enforces: ["systemPrompt", "disallowedTools"],
  toolNames: {
    read_file: ["read_file"],
    write_file: ["write_file"],
    edit_file: ["edit", "notebook_edit"],
    bash: ["run_shell_command"],
    glob: ["glob"],
    list_files: ["list_directory"],
    grep: ["grep_search"],
    fetch: ["web_fetch"],
    todos: ["todo_write"],
    ask_user: ["ask_user_question"],
  },
  launchesWithPrompt: ["replace", "append"],
  projectConfig: { paths: [".qwen", ".mcp.json", ".env"], dropsMcp: true, instructions: "QWEN.md" },
  files: {},
  uploads: {},
  async launch({ providers: [provider], defaultModel, trusted, denied, root, setup: { systemPrompt }, file }) {
    const settings = {
      security: { folderTrust: { enabled: true } },
      permissions: { ask: ALWAYS_ASK, deny: ["enter_plan_mode", "exit_plan_mode", "monitor", ...denied] },
      // Beyond its seven quick tries, it would wait out a rate limit for most of an hour, in silence.
      model: { generationConfig: { maxRetries: 0 } },
      general: { enableAutoUpdate: false },
      // Each suggestion is a paid model call, and we would not show it.
      ui: { enableFollowupSuggestions: false },
    };
    const trust = { [root]: trusted ? "TRUST_FOLDER" : "DO_NOT_TRUST" };
    return {
      args: [
        ...(provider ? ["--auth-type", "openai"] : []),
        ...(systemPrompt?.mode === "append" ? [`--append-system-prompt=${systemPrompt.text}`] : []),
      ],
      env: defined({
        // It insists on a key, even for a local server that takes none.
        OPENAI_API_KEY: provider && (provider.apiKey ?? "none"),
        OPENAI_BASE_URL: provider && (provider.baseUrl ?? "https://api.openai.com/v1"),
        OPENAI_MODEL: provider && defaultModel(provider.id),
        QWEN_SYSTEM_MD: systemPrompt?.mode === "replace" ? await file("system.md", systemPrompt.text) : null,
        QWEN_CODE_SYSTEM_SETTINGS_PATH: await file("settings.json", JSON.stringify(settings)),
        QWEN_CODE_TRUSTED_FOLDERS_PATH: await file("trust.json", JSON.stringify(trust)),
        QWEN_CODE_NO_RELAUNCH: "true",
        // Otherwise MCP tools are missing from a prompt that follows the start at once.
        QWEN_CODE_LEGACY_MCP_BLOCKING: "1",
      }),
    };
  },
  action: ({ meta: { toolName }, input }) =>
    typeof toolName === "string" && toolName.startsWith("mcp__") ? { type: "tool", name: toolName, input } : undefined,
  questions: (call) =>
    questionsMeta.safeParse(call.meta).data?.qwenQuestions.map(({ question, options, multiSelect }) => ({
      prompt: question,
      options: options.map(({ label }) => label),
      multiple: multiSelect ?? false,
    })),
  branching: {
    pointIn: (meta) => branchMeta.safeParse(meta).data?.["qwen.branchPoint"].checkpointUuid,
    async branch(agent, { session, id }) {
      const copy = await agent.request("qwen/control/session/branch", { sessionId: session, atRecordId: id });
      return z.object({ newSessionId: z.string() }).parse(copy).newSessionId;
    },
  },
  vagueErrorAdvice:
    "Qwen Code gives no reason. It is most often a wrong key, address or model name, or a used-up quota. Check those in Settings, then send the message again.",
};
