import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { AppError, messageOf } from "@/lib/errors";
import type { Config } from "./config";

export const HELP = `Usage: wheelhouse [folder] [options]

Serves a browser IDE on a folder (default: the current one).

  --port <number>    Port to listen on (default: 4280; 0 picks a free one)
  --host <address>   Address to listen on (default: 127.0.0.1)
  --data-dir <path>  Where sessions and settings are kept (default: ~/.wheelhouse)
  --base-url <url>   The address that people open, when it has a name or a proxy
  --no-open          Do not open a browser
  --version          Print the version
  --help             Print this text

Variables:
  WHEELHOUSE_TOKEN   The sign-in token (default: made once and kept in the data folder)
  WHEELHOUSE_MODEL   The default model, as provider_id:model_name
  WHEELHOUSE_LOG     Log level: error, warn, info or debug (default: warn)
  ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY`;

export interface Options extends Pick<Config, "folder" | "dataDir" | "host" | "port" | "baseUrl"> {
  open: boolean;
  help: boolean;
  printVersion: boolean;
}

/** Relative paths are taken from `cwd`. */
export function parseOptions(args: string[], cwd: string): Options {
  const { values, positionals } = parse(args);
  if (positionals.length > 1) {
    throw new AppError("bad_request", `Expected one folder, got ${positionals.length}. Quote a path that has spaces.`);
  }
  if (!/^\d+$/.test(values.port) || Number(values.port) > 65_535) {
    throw new AppError("bad_request", `--port must be a number from 0 to 65535, not "${values.port}".`);
  }
  if (!values.host.trim()) throw new AppError("bad_request", "--host must not be empty.");
  return {
    folder: resolve(cwd, positionals[0] ?? "."),
    dataDir: resolve(cwd, values["data-dir"] || join(homedir(), ".wheelhouse")),
    host: values.host.trim(),
    port: Number(values.port),
    baseUrl: values["base-url"] === undefined ? null : parseBaseUrl(values["base-url"]),
    open: !values["no-open"],
    help: values.help,
    printVersion: values.version,
  };
}

function parse(args: string[]) {
  try {
    return parseArgs({
      args,
      allowPositionals: true,
      options: {
        port: { type: "string", default: "4280" },
        host: { type: "string", default: "127.0.0.1" },
        "data-dir": { type: "string" },
        "base-url": { type: "string" },
        "no-open": { type: "boolean", default: false },
        help: { type: "boolean", short: "h", default: false },
        version: { type: "boolean", short: "v", default: false },
      },
    });
  } catch (error) {
    throw new AppError("bad_request", `${messageOf(error).split(/\.\s/)[0]}. See wheelhouse --help.`);
  }
}

function parseBaseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new AppError("bad_request", `--base-url must be an http or https address, not "${text}".`);
  }
  return new URL(url.pathname.replace(/\/*$/, "/"), url.origin);
}
