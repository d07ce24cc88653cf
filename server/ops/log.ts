import { type Logger, pino } from "pino";
import { AppError } from "@/lib/errors";
import type { Config } from "@/server/config";
import type { Redactor } from "./redactor";

const LEVELS = ["silent", "error", "warn", "info", "debug"];
const MAX_CAUSES = 5;

/** One JSON object a line, on standard error. */
export function createLog(env: Config["env"], redactor: Redactor): Logger {
  const level = env.WHEELHOUSE_LOG?.trim().toLowerCase() || "warn";
  if (!LEVELS.includes(level)) {
    throw new AppError("bad_request", `WHEELHOUSE_LOG must be one of ${LEVELS.join(", ")}, not "${level}".`);
  }
  return pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
      hooks: { streamWrite: redactor.redact },
    },
    process.stderr,
  );
}

/** Only these fields, since a provider's error carries the whole request, with its prompt. */
function describeError(error: unknown, depth = 0): unknown {
  if (!(error instanceof Error)) return { message: String(error) };
  const { name: type, message, stack, cause, code } = error as NodeJS.ErrnoException;
  return {
    type,
    code,
    message,
    stack,
    cause: cause && depth < MAX_CAUSES ? describeError(cause, depth + 1) : undefined,
  };
}
