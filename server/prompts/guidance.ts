import { readdir, readFile, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { AppError, messageOf } from "@/lib/errors";
import { type GuidanceEntry, type GuidanceKind, MAX_GUIDANCE_BYTES } from "@/lib/guidance";
import { decodeText } from "@/server/documents/codec";
import { type LoadedFile, loadFile } from "@/server/runner/load-file";
import type { Files } from "@/server/runner/types";
import type { Deps } from "@/server/services";
import type { GuidanceFile } from "./front-matter";
import type { Guidance } from "./types";

const WORKSPACE_FOLDERS: [GuidanceKind, string][] = [
  ["rule", ".wheelhouse/rules"],
  ["skill", ".wheelhouse/skills"],
  ["skill", ".agents/skills"],
  ["skill", ".claude/skills"],
];
const MAX_ENTRIES_PER_FOLDER = 1000;
/** What a workspace's rules may add up to. More would crowd the conversation out of a model's context. */
const MAX_RULES_CHARS = 200_000;

/** The little that a scan needs, from the data folder or from a workspace. Missing things are empty or null. */
interface Shelf {
  source: GuidanceEntry["source"];
  names(folder: string): Promise<string[]>;
  /** Null unless it is a file. Its bytes are null if it is too large. */
  load(path: string): Promise<Pick<LoadedFile, "bytes"> | null>;
}

const serverShelf: Shelf = {
  source: "server",
  names: (folder) => readdir(folder).catch(ifMissing([])),
  async load(path) {
    const found = await stat(path).catch(ifMissing(null));
    return found?.isFile() ? { bytes: found.size > MAX_GUIDANCE_BYTES ? null : await readFile(path) } : null;
  },
};

function workspaceShelf(files: Files): Shelf {
  return {
    source: "workspace",
    async names(folder) {
      // Asked together, to take one round trip.
      const listing = files.list(folder);
      listing.catch(() => {});
      return (await files.stat(folder))?.kind === "folder" ? (await listing).map(({ name }) => name) : [];
    },
    async load(path) {
      const found = await loadFile(files, path, MAX_GUIDANCE_BYTES);
      return found?.kind === "file" ? found : null;
    },
  };
}

export function createGuidance({ config, workspaces }: Deps<"config" | "workspaces">): Guidance {
  const serverFolder = (kind: GuidanceKind): string => join(config.dataDir, `${kind}s`);

  return {
    async list(workspaceId) {
      const shelf = workspaceShelf(workspaces.runner(workspaceId).files);
      const found = await Promise.all([
        ...WORKSPACE_FOLDERS.map(([kind, folder]) => scan(shelf, kind, folder)),
        scan(serverShelf, "rule", serverFolder("rule")),
        scan(serverShelf, "skill", serverFolder("skill")),
      ]);
      return markLeftOut(found.flat());
    },

    async save(kind, id, fields, { create }) {
      const path = pathOf(kind, serverFolder(kind), id);
      if (create && (await isFile(path))) throw new AppError("conflict", `There is already a ${kind} named ${id}.`);
      if (kind === "skill" && !fields.description) {
        throw new AppError("bad_request", "A skill needs a description. Agents choose skills by it.");
      }
      // A file that cannot be read has no keys to keep, and saving over it is how it is mended.
      const kept = (await load(serverShelf, path).catch(() => null))?.header;
      const { formatGuidanceFile } = await import("./front-matter");
      const text = formatGuidanceFile({ fields, header: kind === "skill" ? { name: id, ...kept } : { ...kept } });
      if (Buffer.byteLength(text) > MAX_GUIDANCE_BYTES) throw tooLarge();
      const { writeConfigText } = await import("@/server/store/config-files");
      await writeConfigText(path, text);
    },

    async remove(kind, id) {
      const path = pathOf(kind, serverFolder(kind), id);
      if (!(await isFile(path))) throw new AppError("not_found", `There is no ${kind} named ${id}.`);
      await rm(kind === "skill" ? dirname(path) : path, { recursive: true });
    },
  };
}

function isFile(path: string): Promise<boolean> {
  return stat(path).then((found) => found.isFile(), ifMissing(false));
}

function pathOf(kind: GuidanceKind, folder: string, id: string): string {
  return kind === "rule" ? `${folder}/${id}.md` : `${folder}/${id}/SKILL.md`;
}

/** A file that cannot be read is listed with its problem, and costs the others nothing. */
async function scan(shelf: Shelf, kind: GuidanceKind, folder: string): Promise<GuidanceEntry[]> {
  const broken = (id: string, path: string, problem: string): GuidanceEntry => {
    return { kind, id, source: shelf.source, path, problem, description: "", groupIds: [], enabled: true, body: "" };
  };
  let names: string[];
  try {
    names = (await shelf.names(folder)).filter((name) => !name.startsWith(".")).sort();
  } catch (error) {
    return [broken(folder, folder, messageOf(error))];
  }
  if (names.length > MAX_ENTRIES_PER_FOLDER) {
    return [broken(folder, folder, `The folder holds more than ${MAX_ENTRIES_PER_FOLDER} entries.`)];
  }
  const ids = kind === "skill" ? names : names.filter((name) => name.endsWith(".md")).map((name) => name.slice(0, -3));
  const entries = await Promise.all(
    ids.map(async (id): Promise<GuidanceEntry | null> => {
      const path = pathOf(kind, folder, id);
      try {
        const file = await load(shelf, path);
        return file && { kind, id, source: shelf.source, path, problem: null, ...file.fields };
      } catch (error) {
        return broken(id, path, messageOf(error));
      }
    }),
  );
  return entries.filter((entry) => entry !== null);
}

async function load(shelf: Shelf, path: string): Promise<GuidanceFile | null> {
  const found = await shelf.load(path);
  if (!found) return null;
  if (!found.bytes) throw tooLarge();
  const decoded = await decodeText(found.bytes);
  if (!decoded) throw new AppError("bad_request", "It is not a text file.");
  const { parseGuidanceFile } = await import("./front-matter");
  return parseGuidanceFile(decoded.text);
}

function markLeftOut(entries: GuidanceEntry[]): GuidanceEntry[] {
  const winners = new Map<string, string>();
  let rulesChars = 0;
  return entries.map((entry) => {
    if (entry.problem) return entry;
    const key = `${entry.kind}:${entry.id}`;
    const winner = winners.get(key);
    if (winner) return { ...entry, problem: `${winner} has the same name, and is used instead.` };
    winners.set(key, entry.path);
    if (entry.kind === "skill" || !entry.enabled) return entry;
    if (rulesChars + entry.body.length > MAX_RULES_CHARS) {
      return {
        ...entry,
        problem: `The rules together hold at most ${MAX_RULES_CHARS.toLocaleString("en")} characters.`,
      };
    }
    rulesChars += entry.body.length;
    return entry;
  });
}

function tooLarge(): AppError {
  return new AppError("too_large", `A rule or a skill holds at most ${MAX_GUIDANCE_BYTES / 1024} KB.`);
}

function ifMissing<T>(fallback: T): (error: NodeJS.ErrnoException) => T {
  return (error) => {
    if (error.code === "ENOENT" || error.code === "ENOTDIR") return fallback;
    throw error;
  };
}
