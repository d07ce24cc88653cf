import { hash, randomBytes } from "node:crypto";

/** SHA-256. Tokens are looked up by this, so that neither the database nor the time of a comparison gives one away. */
export function digestOf(content: string | Uint8Array): string {
  return hash("sha256", content, "base64url");
}

/** For a name: `chars` hexadecimal digits. */
export function shortDigestOf(content: string, chars = 16): string {
  return hash("sha256", content, "hex").slice(0, chars);
}

export function newToken(): string {
  return randomBytes(24).toString("base64url");
}
