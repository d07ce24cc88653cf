import { execFile } from "node:child_process";
import { access, constants, readFile, realpath, stat } from "node:fs/promises";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { promisify } from "node:util";
import type { Config } from "@/server/config";
import type { Profile, Release } from "./profiles/types";

export interface Installed {
  source: "data folder" | "PATH";
  /** Null when it is not laid out as an npm package. */
  version: string | null;
  file: string;
  /** Whether `file` needs Node to run. */
  script: boolean;
}

export function installFolder(config: Config, id: string): string {
  return join(config.dataDir, "agents", id);
}

async function isProgram(file: string): Promise<boolean> {
  try {
    await access(file, constants.X_OK);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}

async function firstProgram(files: string[]): Promise<string | null> {
  const found = await Promise.all(files.map(isProgram));
  return files[found.indexOf(true)] ?? null;
}

/** Relative entries are skipped: they would resolve inside a workspace. */
export function onPath(config: Config, command: string): Promise<string | null> {
  if (isAbsolute(command)) return firstProgram([command]);
  const folders = (config.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return firstProgram(folders.map((folder) => join(folder, command)));
}

/** The copy in the data folder wins over one on PATH, since it has the version that was tested. */
export async function findInstalled(config: Config, profile: Profile, release: Release): Promise<Installed | null> {
  const own = await firstProgram([join(installFolder(config, profile.id), "node_modules/.bin", release.bin)]);
  const link = own ?? (await onPath(config, release.bin));
  if (!link) return null;
  const target = await realpath(link);
  const source = own ? "data folder" : "PATH";
  const packageEnd = target.lastIndexOf(`/${release.package}/`);
  const script = /\.[cm]?js$/.test(target);
  if (packageEnd < 0) return { source, version: null, file: script ? target : link, script };

  const modules = target.slice(0, packageEnd);
  const folder = join(modules, release.package);
  const manifest = await readFile(join(folder, "package.json"), "utf8").then(JSON.parse, () => ({}));
  const natives = profile.nativeBinaries?.() ?? [];
  const native = await firstProgram(
    natives.flatMap((path) => [join(modules, path), join(folder, "node_modules", path)]),
  );
  return { source, version: manifest.version ?? null, file: native ?? target, script: script && !native };
}

const nodeVersions = new Map<string, number>([[process.execPath, Number.parseInt(process.versions.node, 10)]]);

/** The major version of a Node, or null if the file is none. */
export async function nodeVersion(file: string): Promise<number | null> {
  if (!nodeVersions.has(file)) {
    const run = promisify(execFile)(file, ["--version"], {
      timeout: 10_000,
      cwd: dirname(file),
      env: {} as NodeJS.ProcessEnv,
    });
    const major = /^v(\d+)\.\d+\.\d+/.exec((await run.catch(() => null))?.stdout ?? "")?.[1];
    if (major) nodeVersions.set(file, Number(major));
  }
  return nodeVersions.get(file) ?? null;
}

/** The first Node that is new enough: the named one, the server's own, then the one on PATH. */
export async function findNode(config: Config, named: string, atLeast = 0): Promise<string | null> {
  for (const candidate of [named, config.env.WHEELHOUSE_AGENT_NODE, process.execPath, "node"]) {
    const file = candidate && (await onPath(config, candidate));
    if (file && ((await nodeVersion(file)) ?? -1) >= atLeast) return file;
  }
  return null;
}
