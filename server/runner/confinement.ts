import { realpathSync } from "node:fs";
import { readlink, realpath } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { AppError } from "@/lib/errors";
import { fileError, isMissing } from "./fs-errors";

const MAX_LINK_HOPS = 40;

export function contains(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** Turns workspace paths into absolute ones, and refuses those that lead outside. */
export class Confinement {
  #realRoot: string | undefined;

  constructor(readonly root: string) {}

  get realRoot(): string {
    try {
      this.#realRoot ??= realpathSync.native(this.root);
      return this.#realRoot;
    } catch {
      return this.root;
    }
  }

  /** The workspace path of an absolute one that this class returned. */
  relative(absolute: string): string {
    return relative(this.realRoot, absolute);
  }

  /** Resolves `.` and `..` only. */
  lexical(path: string): string {
    if (path.includes("\0")) throw new AppError("bad_request", "A path cannot contain a null character.");
    const absolute = resolve(this.realRoot, path);
    if (contains(this.realRoot, absolute)) return absolute;
    return this.#inside(path, resolve(this.realRoot, relative(this.root, absolute)));
  }

  /** Where the path leads, following every symlink, dangling ones included. It need not exist. */
  async target(path: string): Promise<string> {
    return this.#inside(path, await follow(this.lexical(path), path, { hops: 0 }));
  }

  /** Like `target` for a path that exists. */
  targetSync(path: string): string {
    return this.#inside(path, realpathSync.native(this.lexical(path)));
  }

  /** The directory entry itself: a symlink at the end is not followed. */
  async entry(path: string): Promise<string> {
    const absolute = this.lexical(path);
    if (absolute === this.realRoot) {
      throw new AppError("bad_request", "The workspace folder itself cannot be moved, replaced or deleted.");
    }
    return join(this.#inside(path, await follow(dirname(absolute), path, { hops: 0 })), basename(absolute));
  }

  #inside(path: string, absolute: string): string {
    if (!contains(this.realRoot, absolute)) throw new AppError("forbidden", `"${path}" is outside the workspace.`);
    return absolute;
  }
}

async function follow(absolute: string, shown: string, budget: { hops: number }): Promise<string> {
  try {
    return await realpath(absolute);
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
  const parent = await follow(dirname(absolute), shown, budget);
  const entry = join(parent, basename(absolute));
  const link = await readlink(entry).catch(() => null);
  if (link === null) return entry;
  if (++budget.hops > MAX_LINK_HOPS) throw fileError("ELOOP", shown);
  return follow(resolve(parent, link), shown, budget);
}
