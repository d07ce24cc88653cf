import { createStore, del, entries, set } from "idb-keyval";
import { fromBase64, toBase64 } from "lib0/buffer";
import { nanoid } from "nanoid";
import { storageScope } from "@/components/api/boot";
import { type Backup, DocumentClient } from "@/lib/documents/client";
import type { Link } from "@/lib/documents/link";

/** With a connection, the server has stored a keystroke long before this. */
const BACKUP_DELAY_MS = 250;

const NAME = `wheelhouse-unsent-${storageScope}`;
const store = createStore(NAME, "documents");

/** A browser may deny storage. The typing is then still in the page, which warns before it is closed. */
const ignore = (): void => {};

/** Keeps a copy in this browser of any typing that the server has not stored, until it has. */
export function keepBackup(client: DocumentClient): () => void {
  const key = nanoid();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let written = false;
  const write = (): void => {
    clearTimeout(timer);
    timer = undefined;
    const { backup } = client;
    if (backup) set(key, backup, store).catch(ignore);
    else if (written) del(key, store).catch(ignore);
    localStorage.removeItem(`${NAME}:${key}`);
    written = backup !== null;
  };
  // A page that is closing may not live to finish a write to IndexedDB. Local storage is small, but takes it at once.
  const writeAtOnce = (): void => {
    write();
    const { backup } = client;
    try {
      if (backup) localStorage.setItem(`${NAME}:${key}`, JSON.stringify({ ...backup, state: toBase64(backup.state) }));
    } catch {
      // Too large for it. The write above is the only chance.
    }
  };
  client.on({
    typed() {
      timer ??= setTimeout(write, client.state.connected ? BACKUP_DELAY_MS : 0);
    },
    state: ({ unsent }) => !unsent && written && write(),
  });
  addEventListener("beforeunload", writeAtOnce);
  return () => {
    removeEventListener("beforeunload", writeAtOnce);
    localStorage.removeItem(`${NAME}:${key}`);
    clearTimeout(timer);
    if (written) del(key, store).catch(ignore);
  };
}

/** Hands the server what earlier pages could not. One at a time, since two may be of the same file. */
export async function deliverBackups(link: Link, onDelivered: (path: string) => void): Promise<void> {
  for (const name of Object.keys(localStorage).filter((stored) => stored.startsWith(`${NAME}:`))) {
    const last: Omit<Backup, "state"> & { state: string } = JSON.parse(localStorage[name]);
    await set(name.slice(NAME.length + 1), { ...last, state: fromBase64(last.state) }, store).then(
      () => localStorage.removeItem(name),
      ignore,
    );
  }
  for (const [key, backup] of await entries<string, Backup>(store).catch(() => [])) {
    const client = new DocumentClient(link, backup.path, backup);
    const delivered = await new Promise((resolve) =>
      client.on({
        state({ connected, unsent, refusal, canEdit }) {
          if (refusal || (connected && (!unsent || !canEdit))) resolve(!unsent);
        },
      }),
    );
    client.close();
    if (!delivered) continue;
    await del(key, store).catch(ignore);
    onDelivered(backup.path);
  }
}
