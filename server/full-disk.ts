import { AppError } from "@/lib/errors";

/** The last is how SQLite says that it cannot grow the index beside its journal. */
const CODES = ["ENOSPC", "EDQUOT", "SQLITE_FULL", "SQLITE_IOERR_SHMSIZE"];

/** The error to show, if a write to the data folder failed for want of space. */
export function fullDiskError(error: unknown): AppError | null {
  if (!(error instanceof Error && "code" in error && CODES.includes(String(error.code)))) return null;
  const message = "The disk that holds the data folder is full. Free some space, and try again.";
  return new AppError("unavailable", message, { cause: error });
}
