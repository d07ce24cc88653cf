import { constants, existsSync, type Stats } from "node:fs";
import { copyFile, mkdir, mkdtemp, open, readdir, readlink, realpath, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, sep } from "node:path";
import Sqlite from "better-sqlite3";
import { create } from "tar";
import { AppError, messageOf } from "@/lib/errors";
import {
  assertNotOnPostgres,
  DATABASE,
  hasSqlite,
  LOCK,
  POSTGRES_ID,
  readPostgresId,
} from "@/server/store/data-folder";
import { DATA, MANIFEST, type Manifest } from "./backup-format";

/** What belongs to one run of the server, or can be installed again. */
const LEFT_OUT = [
  LOCK,
  POSTGRES_ID,
  "server.json",
  "cloning",
  "mcp",
  "agents",
  "lost+found",
  DATABASE,
  `${DATABASE}-wal`,
  `${DATABASE}-shm`,
];

interface Copy {
  folder: string;
  links: Manifest["links"];
}

/** Writes a backup of a data folder, whether or not a server is using it. */
export async function backUp(options: {
  dataDir: string;
  file: string;
  version: string;
  databaseUrl?: string | null;
}): Promise<void> {
  const { file, version, databaseUrl } = options;
  if (!databaseUrl) await assertNotOnPostgres(options.dataDir);
  if (!hasSqlite(options.dataDir) && !(await readPostgresId(options.dataDir))) {
    throw new AppError("not_found", `${options.dataDir} holds no Wheelhouse data. Pass its folder as --data-dir.`);
  }
  if (existsSync(file)) throw new AppError("conflict", `${file} already exists. Choose another name.`);
  const dataDir = await realpath(options.dataDir);
  const folder = await realpath(dirname(file)).catch(() => {
    throw new AppError("not_found", `${dirname(file)} does not exist.`);
  });
  if ((folder + sep).startsWith(dataDir + sep)) {
    throw new AppError("bad_request", "A backup cannot be written inside the data folder.");
  }

  // Files are copied first, since an archive cannot take one that changes while it is read.
  let staging: string | undefined;
  try {
    staging = await mkdtemp(join(folder, ".wheelhouse-backup-"));
    const copy = join(staging, DATA);
    await mkdir(copy, { mode: 0o700 });
    // The database goes first, so that each upload and checkpoint it names is on disk before the files are listed.
    if (databaseUrl) await (await import("./postgres")).snapshotPostgres(dataDir, databaseUrl, join(copy, DATABASE));
    else snapshotDatabase(join(dataDir, DATABASE), join(copy, DATABASE));
    const manifest: Manifest = { format: 1, version, createdAt: new Date().toISOString(), dataDir, links: [] };
    await copyFolder(dataDir, "", { folder: copy, links: manifest.links });
    await writeFile(join(staging, MANIFEST), JSON.stringify(manifest));

    const archive = join(staging, "archive");
    await create({ file: archive, cwd: staging, gzip: true, mode: 0o600, strict: true }, [MANIFEST, DATA]);
    const written = await open(archive);
    await written.sync().finally(() => written.close());
    await rename(archive, file);
  } catch (cause) {
    throw new AppError("unavailable", `No backup was written: ${messageOf(cause)}`, { cause });
  } finally {
    if (staging) await rm(staging, { recursive: true, force: true });
  }
}

/** One read transaction, so the copy is the database at one moment. */
function snapshotDatabase(from: string, to: string): void {
  const database = new Sqlite(from, { fileMustExist: true });
  try {
    database.prepare("VACUUM INTO ?").run(to);
  } finally {
    database.close();
  }
}

/**
 * Sandboxed processes may swap any entry for a link while it is copied. So each is opened without following one, and
 * on Linux, where sandboxes run, is then reached only through its descriptor.
 */
async function withEntry(path: string, use: (steadyPath: string, stats: Stats) => Promise<void>): Promise<void> {
  const handle = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    await use(process.platform === "linux" ? `/proc/self/fd/${handle.fd}` : path, await handle.stat());
  } finally {
    await handle.close();
  }
}

/** Copies the entries of `from`, which is at `path` within the data folder. */
async function copyFolder(from: string, path: string, to: Copy, inGit = false): Promise<void> {
  const entries = await readdir(from, { withFileTypes: true });
  const has = (name: string): boolean => entries.some((entry) => entry.name === name);
  const isGit = inGit || (has("HEAD") && has("objects"));
  // Git writes objects before the references to them, so they are copied in the other order.
  entries.sort((a, b) => Number(a.name === "objects") - Number(b.name === "objects"));
  for (const entry of entries) {
    const inner = join(path, entry.name);
    if (LEFT_OUT.includes(inner) || (isGit && entry.name.endsWith(".lock"))) continue;
    const target = join(to.folder, inner);
    try {
      if (entry.isSymbolicLink()) to.links.push({ path: inner, target: await readlink(join(from, entry.name)) });
      if (!entry.isFile() && !entry.isDirectory()) continue;
      await withEntry(join(from, entry.name), async (source, stats) => {
        if (stats.isFile()) await copyFile(source, target, constants.COPYFILE_FICLONE);
        if (!stats.isDirectory()) return;
        await mkdir(target, { mode: stats.mode | 0o700 });
        await copyFolder(source, inner, to, isGit);
      });
    } catch (error) {
      // Deleted or replaced since it was listed.
      const { code } = error as NodeJS.ErrnoException;
      if (code !== "ENOENT" && code !== "ELOOP") throw code ? new Error(`${inner} cannot be copied (${code})`) : error;
    }
  }
}
