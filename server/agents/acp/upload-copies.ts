import { randomBytes } from "node:crypto";
import { z } from "zod";
import type { Deps } from "@/server/services";

/**
 * Hides the folder, this file included, from git and from checkpoints. To both, the last line is a harmless pattern
 * that starts with a space. Gemini trims it, so its tools, which refuse ignored files, can read the copies.
 */
const IGNORE_RULES = "# Uploads that Wheelhouse copied here for an agent.\n*\n !*\n";
const IGNORE_FILE = ".gitignore";

const ledgerSchema = z.array(z.object({ workspaceId: z.string(), folder: z.string(), names: z.array(z.string()) }));
type Entry = z.infer<typeof ledgerSchema>[number];

/** The copies of one turn. The folder is made with the first of them. */
export interface UploadFolder {
  /** Resolves to the copy's path in the workspace. */
  add(name: string, bytes: Uint8Array): Promise<string>;
  /** Never rejects. What cannot be removed is tried again at the next start. */
  remove(): Promise<void>;
}

export interface UploadCopies {
  folder(workspaceId: string): UploadFolder;
  /** Removes what a server that was killed left behind. */
  sweep(): Promise<void>;
}

export function createUploadCopies(
  { settings, workspaces, log }: Deps<"settings" | "workspaces" | "log">,
  keepsCopies: () => boolean,
): UploadCopies {
  // Each copy is listed before it is written, and only listed files are ever removed.
  const ledger = settings.define("agents.uploadCopies", ledgerSchema, []);
  const others = ({ folder }: Entry): Entry[] => ledger.get().filter((entry) => entry.folder !== folder);

  async function remove(entry: Entry): Promise<void> {
    try {
      const { files } = workspaces.runner(entry.workspaceId);
      const { folder, names } = entry;
      const stat = await files.stat(folder);
      if (stat?.kind === "folder" && !stat.symlink) {
        // The ignore file goes last, so that no copy is ever in sight of git.
        for (const name of names.toReversed()) {
          if ((await files.stat(`${folder}/${name}`))?.kind === "file") await files.remove(`${folder}/${name}`);
        }
        if ((await files.list(folder)).length === 0) await files.remove(folder);
      }
      await ledger.set(others(entry));
    } catch (error) {
      log.warn({ err: error, folder: entry.folder }, "Could not remove the copies of uploads");
    }
  }

  function folder(workspaceId: string): UploadFolder {
    const entry: Entry = { workspaceId, folder: `.wheelhouse-uploads-${randomBytes(6).toString("hex")}`, names: [] };
    const kept = keepsCopies();
    async function write(name: string, bytes: Uint8Array): Promise<string> {
      entry.names.push(name);
      if (!kept) await ledger.set([...others(entry), entry]);
      const path = `${entry.folder}/${name}`;
      await workspaces.runner(workspaceId).files.write(path, bytes, { expected: null });
      return path;
    }
    return {
      async add(name, bytes) {
        if (entry.names.length === 0) await write(IGNORE_FILE, Buffer.from(IGNORE_RULES));
        return write(freeName(name, entry.names), bytes);
      },
      remove: async () => (entry.names.length > 0 && !kept ? remove(entry) : undefined),
    };
  }

  return {
    folder,
    async sweep() {
      for (const entry of ledger.get()) await remove(entry);
    },
  };
}

function freeName(wanted: string, taken: string[]): string {
  const safe = wanted.replace(/[/\\\p{Cc}]/gu, "_").replace(/^\.+/, "_") || "upload";
  const isTaken = (name: string): boolean => taken.some((other) => other.toLowerCase() === name.toLowerCase());
  let name = safe;
  for (let count = 2; isTaken(name); count++) name = `${count}-${safe}`;
  return name;
}
