import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { AppError } from "@/lib/errors";
import type { Deps } from "@/server/services";

/** Encrypts what is kept in settings but must not be readable in the database. */
export interface Secrets {
  seal(plain: string): string;
  /** Refuses a value that was altered, or sealed with another key. */
  open(sealed: string): string;
}

const CIPHER = "aes-256-gcm";
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export function createSecrets({ config, redactor }: Deps<"config" | "redactor">): Secrets {
  const file = join(config.dataDir, "secret.key");
  let loaded: Buffer | undefined;
  const key = (): Buffer => (loaded ??= loadKey(file));
  return {
    seal(plain) {
      redactor.remember(plain);
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv(CIPHER, key(), nonce);
      return Buffer.concat([nonce, cipher.update(plain, "utf8"), cipher.final(), cipher.getAuthTag()]).toString(
        "base64",
      );
    },
    open(sealed) {
      const bytes = Buffer.from(sealed, "base64");
      try {
        const decipher = createDecipheriv(CIPHER, key(), bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
        decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
        const plain = Buffer.concat([
          decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)),
          decipher.final(),
        ]).toString();
        redactor.remember(plain);
        return plain;
      } catch (cause) {
        throw new AppError("unavailable", `A stored secret cannot be read with ${file}. Enter it again.`, { cause });
      }
    },
  };
}

function loadKey(file: string): Buffer {
  if (!existsSync(file)) {
    // Renamed into place, so that a kill cannot leave half a key.
    writeFileSync(`${file}.new`, randomBytes(KEY_BYTES), { mode: 0o600, flush: true });
    renameSync(`${file}.new`, file);
  }
  const key = readFileSync(file);
  if (key.length !== KEY_BYTES) throw new AppError("unavailable", `${file} is damaged. Restore it or delete it.`);
  return key;
}
