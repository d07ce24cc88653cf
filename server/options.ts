import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type ParseArgsConfig, parseArgs } from "node:util";
import { AppError, messageOf } from "@/lib/errors";
import type { Config } from "./config";

export const HELP = `Usage: wheelhouse [folder] [options]
       wheelhouse run "prompt"    (see wheelhouse run --help)
       wheelhouse backup | restore | doctor | move-to-postgres    (see wheelhouse doctor --help)

Serves a browser IDE on a folder (default: the current one).

  --port <number>    Port to listen on (default: 4280; 0 picks a free one)
  --host <address>   Address to listen on (default: 127.0.0.1)
  --data-dir <path>  Where sessions and settings are kept (default: ~/.wheelhouse)
  --base-url <url>   The address that people open, when it has a name or a proxy
  --grpc-port <n>    Also serve gRPC on this port
  --team             Accounts, roles and a sandbox for each workspace
  --reset <email>    With --team, also print a link that resets this person's password
  --no-open          Do not open a browser
  --version          Print the version
  --help             Print this text

Variables:
  WHEELHOUSE_TOKEN   The sign-in token (default: made once and kept in the data folder)
  WHEELHOUSE_MODEL   The default model, as provider_id:model_name
  WHEELHOUSE_LOG     Log level: error, warn, info or debug (default: warn)
  DATABASE_URL       A PostgreSQL database to use in place of SQLite
  ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY`;

const FLAGS = {
  port: { type: "string", default: "4280" },
  host: { type: "string", default: "127.0.0.1" },
  "data-dir": { type: "string" },
  "base-url": { type: "string" },
  "grpc-port": { type: "string" },
  team: { type: "boolean", default: false },
  reset: { type: "string" },
  "no-open": { type: "boolean", default: false },
  help: { type: "boolean", short: "h", default: false },
  version: { type: "boolean", short: "v", default: false },
} as const;

export interface Options
  extends Pick<Config, "folder" | "dataDir" | "team" | "host" | "port" | "grpcPort" | "baseUrl"> {
  open: boolean;
  /** The address of someone who is locked out. */
  reset?: string;
  help: boolean;
  printVersion: boolean;
}

/** Relative paths are taken from `cwd`. */
export function parseOptions(args: string[], cwd: string): Options {
  const { values, positionals } = parseFlags(args, FLAGS);
  if (positionals.length > 1) {
    throw new AppError("bad_request", `Expected one folder, got ${positionals.length}. Quote a path that has spaces.`);
  }
  if (values.reset !== undefined && !values.team) throw new AppError("bad_request", "--reset needs --team.");
  if (!values.host.trim()) throw new AppError("bad_request", "--host must not be empty.");
  return {
    folder: resolve(cwd, positionals[0] ?? "."),
    dataDir: resolve(cwd, values["data-dir"] || join(homedir(), ".wheelhouse")),
    team: values.team,
    host: values.host.trim(),
    port: parsePort(values.port, "--port"),
    grpcPort: values["grpc-port"] === undefined ? undefined : parsePort(values["grpc-port"], "--grpc-port"),
    baseUrl: values["base-url"] === undefined ? null : parseBaseUrl(values["base-url"], "--base-url"),
    reset: values.reset?.trim().toLowerCase(),
    open: !values["no-open"],
    help: values.help,
    printVersion: values.version,
  };
}

function parsePort(text: string, flag: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new AppError("bad_request", `${flag} must be a number from 0 to 65535, not "${text}".`);
}

export function parseFlags<Flags extends ParseArgsConfig["options"]>(
  args: string[],
  options: Flags,
): ReturnType<typeof parseArgs<{ options: Flags; allowPositionals: true }>> {
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    throw new AppError("bad_request", `${messageOf(error).split(/\.\s/)[0]}. See wheelhouse --help.`);
  }
}

export function parseBaseUrl(text: string, flag: string): URL {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new AppError("bad_request", `${flag} must be an http or https address, not "${text}".`);
  }
  return new URL(`${url.origin}${url.pathname}/`.replace(/(?<!:)\/{2,}/g, "/"));
}
