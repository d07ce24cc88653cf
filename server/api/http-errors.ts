import { HTTPException } from "hono/http-exception";
import type { Logger } from "pino";
import { z } from "zod";
import { AppError, describeIssues, type ErrorCode } from "@/lib/errors";
import { fullDiskError } from "@/server/full-disk";

const STATUSES: Record<ErrorCode, number> = {
  bad_request: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  unavailable: 503,
};

export interface HttpFailure {
  status: number;
  code: ErrorCode | "internal";
  message: string;
}

/** The `code` of an error's envelope. */
export const WIRE_CODES: Record<HttpFailure["code"], string> = {
  bad_request: "VALIDATION_ERROR",
  unauthorized: "4010",
  forbidden: "FORBIDDEN",
  not_found: "NOT_FOUND",
  conflict: "CONFLICT",
  too_large: "TOO_LARGE",
  unavailable: "SERVICE_UNAVAILABLE",
  internal: "INTERNAL_SERVER_ERROR",
};

export function httpFailure(error: unknown, log: Logger): HttpFailure {
  if (error instanceof AppError) return { status: STATUSES[error.code], code: error.code, message: error.message };
  if (error instanceof z.ZodError) return { status: 400, code: "bad_request", message: describeIssues(error) };
  if (error instanceof HTTPException && error.status < 500) {
    const code = error.status === 413 ? "too_large" : "bad_request";
    return { status: error.status, code, message: error.message || "The request is too large or malformed." };
  }
  log.error({ err: error }, "A request failed");
  const full = fullDiskError(error);
  if (full) return httpFailure(full, log);
  return { status: 500, code: "internal", message: "The server failed. Its log has the details." };
}
