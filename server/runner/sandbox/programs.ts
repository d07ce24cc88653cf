import { accessSync, constants, realpathSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import releases from "@/config/backends.json" with { type: "json" };

export function realOrNull(path: string): string | null {
  try {
    return realpathSync.native(path);
  } catch {
    return null;
  }
}

export function pathFolders(path = ""): string[] {
  return path.split(delimiter).filter(isAbsolute);
}

export function findProgram(name: string, path: string | undefined): string | undefined {
  return pathFolders(path)
    .map((folder) => join(folder, name))
    .find((file) => {
      try {
        accessSync(file, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

/** A package's dependencies may be anywhere in the outermost node_modules. */
function packagesAround(path: string): string | undefined {
  return /^.*?\/node_modules(?=\/)/.exec(path)?.[0];
}

/** What a sandbox needs of Wheelhouse and of Node. Not all of it exists. */
export function runtimePaths(packageRoot: string, nodes: (string | undefined)[]): string[] {
  const own = ["package.json", "dist", "node_modules", "config"].map((name) => join(packageRoot, name));
  const installs = nodes
    .flatMap((file) => (file && realOrNull(file)) || [])
    .flatMap((file) => [dirname(file), ...["lib", "include"].map((name) => join(dirname(file), "..", name))]);
  return [...own, packagesAround(packageRoot) ?? [], ...installs].flat();
}

/** Where npm and the agents on PATH are installed. */
export function installedPaths(path: string | undefined): string[] {
  return ["npm", ...Object.values(releases).map(({ bin }) => bin)]
    .flatMap((name) => findProgram(name, path) ?? [])
    .flatMap((link) => realOrNull(link) ?? [])
    .map((file) => packagesAround(file) ?? file);
}
