import { createHash, randomBytes } from "node:crypto";

export const DAY_MS = 24 * 60 * 60 * 1000;

export function newToken(): string {
  return randomBytes(24).toString("base64url");
}

/** Tokens are looked up by this, so that neither the database nor the time of a comparison gives one away. */
export function digestOf(token: string): string {
  return createHash("sha256").update(token).digest("base64url");
}
