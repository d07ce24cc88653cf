import { createStore, del, entries, set } from "idb-keyval";
import { nanoid } from "nanoid";
import { storageScope } from "@/components/api/boot";
import { type Backup, DocumentClient } from "@/lib/documents/client";
import type { Link } from "@/lib/documents/link";

/** With a connection, the server has stored a keystroke long before this. */
const BACKUP_DELAY_MS = 250;

const store = createStore(`wheelhouse-unsent-${storageScope}`, "documents");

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
    written = backup !== null;
  };
  client.on({
    typed() {
      timer ??= setTimeout(write, client.state.connected ? BACKUP_DELAY_MS : 0);
    },
    state: ({ unsent }) => !unsent && written && write(),
  });
  addEventListener("beforeunload", write);
  return () => {
    removeEventListener("beforeunload", write);
    clearTimeout(timer);
    if (written) del(key, store).catch(ignore);
  };
}

/** Hands the server what earlier pages could not. One at a time, since two may be of the same file. */
export async function deliverBackups(link: Link, onDelivered: (path: string) => void): Promise<void> {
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
