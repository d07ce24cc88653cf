import { createReadStream, existsSync } from "node:fs";
import { chmod, mkdir, mkdtemp, readdir, readFile, realpath, rename, rm, symlink } from "node:fs/promises";
import { dirname, join, sep } from "node:path";
import { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import Sqlite from "better-sqlite3";
import { extract } from "tar";
import { AppError, messageOf } from "@/lib/errors";
import { DATABASE, LOCK, lockDataDir } from "@/server/store/data-folder";
import { DATA, databaseFault, MANIFEST, type Manifest, manifestSchema } from "./backup-format";

/** Unpacks a backup into a new or empty data folder and database. If anything is wrong, both stay as they were. */
export async function restore(options: {
  dataDir: string;
  file: string;
  databaseUrl?: string | null;
}): Promise<Manifest> {
  const { dataDir, file, databaseUrl } = options;
  if (!existsSync(file)) throw new AppError("not_found", `${file} does not exist.`);
  const hadLock = existsSync(join(dataDir, LOCK));
  if (hadLock) lockDataDir(dataDir).close();
  const created = await mkdir(dataDir, { recursive: true, mode: 0o700 }).catch((error: NodeJS.ErrnoException) => {
    throw new AppError("unavailable", `Cannot create the data folder ${dataDir} (${error.code}).`);
  });
  if ((await readdir(dataDir)).some((name) => name !== LOCK && name !== "lost+found")) {
    throw new AppError("conflict", `${dataDir} is not empty. Move it aside, or pass another --data-dir.`);
  }

  const lock = lockDataDir(dataDir);
  // Inside the folder, which may be a volume of its own, so that the last step only renames.
  const staging = await realpath(await mkdtemp(join(dataDir, ".restoring-")));
  let restored = false;
  try {
    const manifest = await unpack(file, staging).catch((cause: unknown) => {
      throw new AppError("bad_request", `${file} cannot be restored, and nothing was changed: ${messageOf(cause)}`);
    });
    const data = join(staging, DATA);
    moveWorkspaces(join(data, DATABASE), manifest.dataDir, dirname(staging));
    await chmod(dataDir, 0o700);
    if (databaseUrl) {
      await (await import("./postgres")).moveToPostgres(data, databaseUrl);
      for (const name of [DATABASE, LOCK]) await rm(join(data, name));
    }
    for (const name of await readdir(data)) await rename(join(data, name), join(dataDir, name));
    restored = true;
    return manifest;
  } finally {
    lock.close();
    await rm(staging, { recursive: true, force: true });
    if (!hadLock) await rm(join(dataDir, LOCK), { force: true });
    if (created && !restored) await rm(created, { recursive: true, force: true });
  }
}

async function unpack(file: string, staging: string): Promise<Manifest> {
  // The checksum is at the very end, and a reader of the archive stops before it.
  await pipeline(createReadStream(file), createGunzip(), new Writable({ write: (_chunk, _, done) => done() }));
  await extract({
    file,
    cwd: staging,
    strict: true,
    preserveOwner: false,
    // A database is mostly empty pages, and packs far better than the default limit expects.
    maxDecompressionRatio: Number.POSITIVE_INFINITY,
    filter: (_, entry) => "type" in entry && (entry.type === "File" || entry.type === "Directory"),
  });
  const text = await readFile(join(staging, MANIFEST), "utf8").catch(() => "null");
  const manifest = manifestSchema.safeParse(JSON.parse(text)).data;
  if (!manifest) throw new Error("it is not a backup that this version of Wheelhouse can read");
  const data = join(staging, DATA);
  const fault = databaseFault(join(data, DATABASE));
  if (fault) throw new Error(`its database is damaged (${fault})`);
  for (const { path, target } of manifest.links) {
    const link = join(data, path);
    const inside = link.startsWith(data + sep) && (await realpath(dirname(link))) === dirname(link);
    if (!inside) throw new Error(`the link ${path} lies outside the data folder`);
    await symlink(target, link);
  }
  return manifest;
}

/** Clones and worktrees live in the data folder, so their paths change with it. */
function moveWorkspaces(path: string, from: string, to: string): void {
  const database = new Sqlite(path);
  try {
    database
      .prepare("update workspaces set root = @to || substr(root, length(@from) + 1) where instr(root, @from) = 1")
      .run({ from: from + sep, to: to + sep });
  } finally {
    database.close();
  }
}
