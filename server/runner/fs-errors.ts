import { AppError, type ErrorCode } from "@/lib/errors";

const EXPLANATIONS: Record<string, [ErrorCode, string]> = {
  ENOENT: ["not_found", "does not exist"],
  ENOTDIR: ["bad_request", "needs a folder where there is a file"],
  EISDIR: ["bad_request", "is a folder"],
  EEXIST: ["conflict", "already exists"],
  ENOTEMPTY: ["conflict", "is not empty"],
  EACCES: ["forbidden", "is not accessible: permission denied"],
  EPERM: ["forbidden", "is not accessible: operation not permitted"],
  EROFS: ["forbidden", "is on a read-only file system"],
  ELOOP: ["bad_request", "is a loop of symbolic links"],
  ENAMETOOLONG: ["bad_request", "is too long a name"],
  ENOSPC: ["unavailable", "cannot be written: the disk is full"],
  EDQUOT: ["unavailable", "cannot be written: the disk quota is used up"],
};

export function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}

export function isMissing(error: unknown): boolean {
  return ["ENOENT", "ENOTDIR"].includes(codeOf(error));
}

/** For `catch`: a missing file becomes null. */
export function nullIfMissing(error: unknown): null {
  if (isMissing(error)) return null;
  throw error;
}

export function fileError(code: keyof typeof EXPLANATIONS, path: string, cause?: unknown): AppError {
  const [kind, text] = EXPLANATIONS[code] ?? ["unavailable", `cannot be used (${code})`];
  return new AppError(kind, `${path ? `"${path}"` : "The workspace folder"} ${text}.`, { cause });
}

/** Runs a file operation, and rewords a system error so that it names the workspace path. */
export async function explained<T>(path: string, operation: () => Promise<T>): Promise<T> {
  try {
    return await operation();
  } catch (error) {
    if (error instanceof Error && "syscall" in error) throw fileError(codeOf(error), path, error);
    throw error;
  }
}
