import Sqlite from "better-sqlite3";
import { z } from "zod";
import { messageOf } from "@/lib/errors";

/** A backup is a gzipped tar of this manifest and of the folder `DATA`, whose database is always a SQLite file. */
export const MANIFEST = "wheelhouse-backup.json";
export const DATA = "data";

export const manifestSchema = z.object({
  format: z.literal(1),
  version: z.string(),
  createdAt: z.string(),
  /** Where the data folder was, with its links resolved. */
  dataDir: z.string(),
  /** Symbolic links are listed here, and made last, so that nothing is ever unpacked through one. */
  links: z.array(z.object({ path: z.string(), target: z.string() })),
});
export type Manifest = z.infer<typeof manifestSchema>;

/** What is wrong with a database file, or null. */
export function databaseFault(path: string): string | null {
  let database: Sqlite.Database | undefined;
  try {
    database = new Sqlite(path, { fileMustExist: true });
    const verdict = String(database.pragma("quick_check(1)", { simple: true }));
    return verdict === "ok" ? null : verdict;
  } catch (error) {
    return messageOf(error);
  } finally {
    database?.close();
  }
}
