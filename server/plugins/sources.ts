import { execFile } from "node:child_process";
import { mkdir, readdir, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { AppError } from "@/lib/errors";
import type { Config } from "@/server/config";
import { NPM_INSTALL_FLAGS, npmError } from "@/server/npm";
import type { Plugin } from "./api";

const INSTALL_MS = 5 * 60_000;

export interface Source {
  name: string;
  origin: "shipped" | "file" | "npm";
  /** Runs the module's code. */
  load(): Promise<{ default?: Plugin }>;
}

const SHIPPED: Source[] = [{ name: "jira", origin: "shipped", load: () => import("@/plugins/jira") }];

export const pluginFolder = ({ dataDir }: Config): string => join(dataDir, "plugins");

/** Every plugin that could be switched on. Finding one runs none of its code. */
export async function findSources(config: Config): Promise<Source[]> {
  const folder = pluginFolder(config);
  // The query gets past Node's cache, so that switching a plugin off and on reads its file again.
  const load = (path: string): ReturnType<Source["load"]> => import(`${pathToFileURL(path)}?at=${Date.now()}`);
  const files = (await readdir(folder).catch(() => [])).filter((file) => file.endsWith(".mjs"));
  const { dependencies = {} }: { dependencies?: object } = await readFile(join(folder, "package.json"), "utf8").then(
    JSON.parse,
    () => ({}),
  );
  const sources: Source[] = [
    ...SHIPPED,
    ...files.map(
      (file): Source => ({ name: file.slice(0, -".mjs".length), origin: "file", load: () => load(join(folder, file)) }),
    ),
    ...Object.keys(dependencies).map(
      (name): Source => ({
        name,
        origin: "npm",
        load: async () => load(createRequire(join(folder, "package.json")).resolve(name)),
      }),
    ),
  ];
  return sources.filter((source, index) => sources.findIndex(({ name }) => name === source.name) === index);
}

/** No install script runs, so nothing of the package does until an admin switches it on. */
export async function changePackage(config: Config, action: "install" | "uninstall", spec: string): Promise<void> {
  const folder = pluginFolder(config);
  await mkdir(folder, { recursive: true });
  const args = [action, "--prefix", folder, ...NPM_INSTALL_FLAGS, "--", spec];
  await promisify(execFile)("npm", args, {
    cwd: folder,
    env: config.env as NodeJS.ProcessEnv,
    timeout: INSTALL_MS,
  }).catch(({ stderr }: { stderr?: string }) => {
    throw new AppError(
      "bad_request",
      `Could not ${action} ${spec}. ${stderr ? npmError(stderr) : "npm could not be run."}`,
    );
  });
}
