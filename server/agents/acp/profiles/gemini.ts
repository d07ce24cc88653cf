import { z } from "zod";
import releases from "@/config/backends.json";
import { searchAction } from "../actions";
import { textsOf } from "../tool-calls";
import type { LaunchContext, Profile } from "./types";
import { defined } from "./variables";

const ALWAYS_ASK = [
  "run_shell_command",
  "write_file",
  "replace",
  "web_fetch",
  "read_file",
  "read_many_files",
  "grep_search",
];

const mcpMeta = z.object({
  "gemini-cli": z.object({ mcp: z.object({ server_name: z.string(), tool_name: z.string() }) }),
});

function rule(toolName: string, decision: "allow" | "ask_user" | "deny", priority: number): string {
  return `[[rule]]\ntoolName = ${JSON.stringify(toolName)}\ndecision = "${decision}"\npriority = ${priority}\n`;
}

/** A tool that a rule denies outright is not offered to the model. */
function policy({ tools, denied, mcpServers }: LaunchContext): string {
  const asks = (name: string): boolean => ALWAYS_ASK.includes(name);
  return [
    ...["enter_plan_mode", ...denied].map((name) => rule(name, "deny", 900)),
    ...(tools ? [rule("*", "deny", 700)] : []),
    ...(tools ?? ALWAYS_ASK).map((name) => rule(name, asks(name) ? "ask_user" : "allow", 800)),
    ...(!tools || mcpServers.length > 0 ? [rule("mcp_*", "ask_user", 800)] : []),
  ].join("\n");
}

export const gemini: Profile = {
  id: "gemini",
  release: releases.gemini,
  steering: false,
  rewind: false,
  askingMode: "default",
  providers: ["google"],
  formats: ["google"],
  signIn: { args: [], env: { NO_BROWSER: "true" } },
  // Its turn limit counts the whole session, so it would also refuse the next message.
  enforces: ["systemPrompt", "tools", "disallowedTools"],
  toolNames: {
    read_file: ["read_file"],
    write_file: ["write_file"],
    edit_file: ["replace"],
    bash: ["run_shell_command"],
    glob: ["glob"],
    list_files: ["list_directory"],
    grep: ["grep_search"],
    fetch: ["web_fetch"],
    todos: ["write_todos"],
  },
  mcpToolName: (server, tool) => `mcp_${server}_${tool}`,
  launchesWithPrompt: ["replace"],
  projectConfig: { paths: [".gemini", ".env"], dropsMcp: true, instructions: "GEMINI.md" },
  // Offered our reads, it takes "no such file" as fatal and can create nothing.
  files: { read: false },
  uploads: { alwaysCopy: true, inlinePdf: true, imagesAsResources: true },
  async launch(context) {
    const { providers, trusted, setup, file } = context;
    const { systemPrompt } = setup;
    return {
      args: ["--admin-policy", await file("policy.toml", policy(context))],
      env: defined({
        GEMINI_API_KEY: providers[0]?.apiKey,
        GOOGLE_GEMINI_BASE_URL: providers[0]?.baseUrl,
        GEMINI_MODEL: setup.provider?.model,
        GEMINI_CLI_TRUST_WORKSPACE: String(trusted),
        GEMINI_CLI_NO_RELAUNCH: "true",
        GEMINI_SYSTEM_MD: systemPrompt?.mode === "replace" ? await file("system.md", systemPrompt.text) : null,
      }),
    };
  },
  // It sends no tool input: the title is the command, or holds the addresses.
  action(call) {
    const mcp = mcpMeta.safeParse(call.meta).data?.["gemini-cli"].mcp;
    if (mcp) return { type: "tool", name: `mcp__${mcp.server_name}__${mcp.tool_name}`, input: call.title };
    if (call.kind === "execute") {
      const cwd = /^\[in (.+?)\]/.exec(textsOf(call.content).join(""))?.[1];
      return { type: "execute", command: call.title, cwd };
    }
    if (call.id.startsWith("grep_search")) {
      // The title leaves out whether ignored files are searched, and its other parts cannot be told apart for sure.
      return searchAction({ pattern: /^'([^']*)'[^']*$/.exec(call.title)?.[1] ?? "", ignoredToo: true });
    }
    const [url, ...more] = call.kind === "fetch" ? (call.title.match(/https?:\/\/[^\s"]+/g) ?? []) : [];
    // A long prompt is cut short in the title, and may hold more addresses.
    return url && more.length === 0 && !call.title.includes("...") ? { type: "fetch", url } : undefined;
  },
  // A change of mode, and the empty heading of a thought.
  noise: /^\[MODE_UPDATE\] \w+$|^\*{4}\n/,
};
