import { randomUUID } from "node:crypto";
import { cp, lstat, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DAY_MS } from "@/lib/days";
import { AppError } from "@/lib/errors";
import type { Confinement } from "./confinement";
import { moveEntry } from "./files";
import { explained, nullIfMissing } from "./fs-errors";
import type { Trash, TrashEntry } from "./types";

const KEEP_MS = 30 * DAY_MS;
const SWEEP_EVERY_MS = 60 * 60 * 1000;

/** Each entry is a folder under `home`, holding `entry.json` and the deleted file or folder as `content`. */
export function createTrash(paths: Confinement, home: string, onEntriesChanged: () => void): Trash {
  let sweptAt = 0;
  const discard = (id: string): Promise<void> => rm(join(home, id), { recursive: true, force: true });

  async function read(id: string): Promise<TrashEntry | null> {
    try {
      await lstat(join(home, id, "content"));
      return JSON.parse(await readFile(join(home, id, "entry.json"), "utf8"));
    } catch (error) {
      return nullIfMissing(error);
    }
  }

  /** Also discards what has expired. */
  async function list(): Promise<TrashEntry[]> {
    sweptAt = Date.now();
    const entries: TrashEntry[] = [];
    for (const id of (await readdir(home).catch(nullIfMissing)) ?? []) {
      const entry = await read(id);
      if (entry && entry.deletedAt < sweptAt - KEEP_MS) await discard(id);
      else if (entry) entries.push(entry);
    }
    return entries.sort((a, b) => b.deletedAt - a.deletedAt);
  }

  return {
    list,
    empty: () => discard(""),

    put: (path, options) =>
      explained(path, async () => {
        if (Date.now() - sweptAt > SWEEP_EVERY_MS) await list();
        const absolute = await paths.entry(path);
        const kind = (await lstat(absolute)).isDirectory() ? "folder" : "file";
        const entry: TrashEntry = { id: randomUUID(), path: paths.relative(absolute), kind, deletedAt: Date.now() };
        await mkdir(join(home, entry.id), { recursive: true, mode: 0o700 });
        await writeFile(join(home, entry.id, "entry.json"), JSON.stringify(entry));
        const content = join(home, entry.id, "content");
        await (options?.copy ? cp(absolute, content, { verbatimSymlinks: true }) : moveEntry(absolute, content, path));
        onEntriesChanged();
        return entry;
      }),

    async restore(id) {
      const entry = /^[\da-f-]{36}$/.test(id) ? await read(id) : null;
      if (!entry) throw new AppError("not_found", "That item is no longer among the deleted files.");
      await explained(entry.path, async () =>
        moveEntry(join(home, id, "content"), await paths.entry(entry.path), entry.path),
      );
      await discard(id);
      onEntriesChanged();
      return entry;
    },
  };
}
