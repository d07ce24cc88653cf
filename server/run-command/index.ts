import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { AppError } from "@/lib/errors";
import type { ChatReply } from "@/server/chat-api/request";
import type { Config } from "@/server/config";
import { parseBaseUrl, parseFlags, parseOptions } from "@/server/options";
import { readServerFile } from "@/server/server-file";
import { type Connection, get, post } from "./client";
import { report } from "./report";

const HELP = `Usage: wheelhouse run "prompt" [options]

Sends one message and prints the reply. A prompt of - is read from standard input. It uses the server that
runs on the data folder, or starts one for as long as the turn and its sub-agents take.

  --folder <path>     The workspace (default: the current folder)
  --session <id>      Continue this session (default: a new one)
  --agent <backend>   builtin, claude-code-acp, gemini, qwen, codex, opencode or a configured one
  --type <name>       An agent type (default: main)
  --model <id>        provider_id:model_name
  --mode <mode>       ask (default), accept_edits, plan or autonomous. Without a terminal, asking means no.
  --json              Print each event as a line of JSON
  --url <url>         Use this server, with its token or your API key in WHEELHOUSE_TOKEN
  --project <id>      The workspace on that server (default: the folder it was started on)
  --data-dir <path>   (default: ~/.wheelhouse)

Exits with 0 if the turn completed, 1 if it did not or the request was refused, and 130 if interrupted.`;

const text = { type: "string" } as const;
const FLAGS = {
  folder: text,
  session: text,
  agent: text,
  type: text,
  model: text,
  mode: text,
  url: text,
  project: text,
  "data-dir": text,
  json: { type: "boolean" },
  help: { type: "boolean", short: "h" },
} as const;

/** Resolves to the exit code. */
export async function runCommand(
  args: string[],
  base: Pick<Config, "packageRoot" | "version" | "env">,
): Promise<number> {
  const { values: flags, positionals } = parseFlags(args, FLAGS);
  if (flags.help) {
    console.log(HELP);
    return 0;
  }
  if (positionals.length !== 1)
    throw new AppError("bad_request", 'Give one prompt, in quotes: wheelhouse run "prompt".');
  const prompt = positionals[0] === "-" ? await readAll(process.stdin) : positionals[0];
  const folder = resolve(flags.folder ?? ".");
  const [providerId, ...modelName] = flags.model?.split(":") ?? [];
  if (flags.model && modelName.length === 0)
    throw new AppError("bad_request", "--model is written provider_id:model_name.");

  const connection = flags.url
    ? { url: parseBaseUrl(flags.url, "--url").href, token: base.env.WHEELHOUSE_TOKEN ?? "", close: async () => {} }
    : await localServer({
        ...parseOptions([folder, "--port=0", `--data-dir=${flags["data-dir"] ?? ""}`], process.cwd()),
        ...base,
        dev: false,
      });
  try {
    const byFolder = !flags.project && !flags.session && (flags.folder || !flags.url);
    const project = byFolder ? await projectAt(connection, folder) : null;
    const sent = await post<ChatReply>(connection, "chat", {
      prompt,
      project_id: flags.project ?? project?.project_id,
      session_id: flags.session,
      new_session: !flags.session,
      agent_type: flags.type,
      mode: flags.mode,
      model_provider: providerId && { id: providerId, default_model: modelName.join(":") },
      agent_config: flags.agent && { agent_server: { agent_id: flags.agent } },
    });
    return await report(connection, sent, flags.json ?? false);
  } finally {
    await connection.close();
  }
}

/** Looks before it opens the folder, which only an admin may do. */
async function projectAt(connection: Connection, folder: string): Promise<{ project_id: string }> {
  const path = await realpath(folder).catch(() => folder);
  const { projects } = await get<{ projects: { project_id: string; path: string }[] }>(connection, "api/projects");
  return projects.find((project) => project.path === path) ?? post(connection, "api/projects", { path: folder });
}

async function localServer(config: Config): Promise<Connection & { close(): Promise<void> }> {
  const { startApp } = await import("@/server/app");
  try {
    return await startApp(config);
  } catch (error) {
    // The data folder's lock, not the file, says that a server runs. A killed one leaves its file behind.
    const running = error instanceof AppError && error.code === "conflict" && (await readServerFile(config.dataDir));
    if (!running) throw error;
    // A team's server leaves no token there.
    return { ...running, token: running.token || (config.env.WHEELHOUSE_TOKEN ?? ""), close: async () => {} };
  }
}
