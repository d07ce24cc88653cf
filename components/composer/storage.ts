import { storageScope } from "@/components/api/boot";

const keyOf = (name: string): string => `wheelhouse.composer.${storageScope}.${name}`;

/** Storage can be switched off, or hold what another version wrote. The composer then starts empty. */
export function readStored<T>(name: string): T | null {
  try {
    return JSON.parse(localStorage.getItem(keyOf(name)) ?? "null");
  } catch {
    return null;
  }
}

/** Null removes the value. If storage is full, the value lasts only as long as the page. */
export function writeStored(name: string, value: unknown): void {
  try {
    // An older value must not come back after a write that failed.
    localStorage.removeItem(keyOf(name));
    if (value !== null) localStorage.setItem(keyOf(name), JSON.stringify(value));
  } catch {}
}
