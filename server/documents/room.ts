import { nanoid } from "nanoid";
import * as Y from "yjs";
import type { Cursor, DocumentStatus, Peer, ServerMessage, UpdateSource } from "@/lib/documents/protocol";
import { editYText, TEXT_NAME } from "@/lib/documents/y-text";
import { createEmitter } from "@/lib/emitter";
import { AppError, messageOf } from "@/lib/errors";
import { editsBetween } from "@/lib/text/edits";
import { untilStored } from "@/server/store/until-stored";
import type { DocumentStore, Draft, FileKey, PendingSave } from "./store";
import type { Viewer } from "./viewer";

/** After this many stored changes they are folded into one state. */
const MAX_LOGGED_CHANGES = 500;

/** Who made a change: an editor by typing, an editor by asking the server, or neither. */
export type Author = { typed: Viewer } | { asked: Viewer } | "disk" | "person";

/**
 * A shared text and the editors on it. From the first keystroke on, every change is stored before anyone hears of it,
 * so no editor can know more of the server's history than a restarted server does.
 */
export class Room {
  readonly #doc = new Y.Doc();
  readonly #text = this.#doc.getText(TEXT_NAME);
  readonly #epoch: string;
  readonly #peers = new Map<Viewer, Peer>();
  #nextPeerId = 1;
  #changes: { update: Uint8Array; author: Author }[] = [];
  /** What the database holds, or null while it holds nothing. */
  #stored: { ancestor: string; dirty: boolean; changes: number } | null = null;
  #saving: PendingSave | null = null;
  readonly #closing = new AbortController();
  /** It closed with changes that could not be stored. Editors still hold their own, and never hear of the others. */
  #abandoned = false;
  readonly #failures = createEmitter<unknown>();
  #sentStatus = "";
  #outbox: Promise<void> = Promise.resolve();

  constructor(
    private readonly key: FileKey,
    private readonly store: DocumentStore,
    initial: Draft | string,
    private readonly onError: (error: unknown) => void,
  ) {
    if (typeof initial === "string") {
      this.#epoch = nanoid();
      this.#text.insert(0, initial);
    } else {
      this.#epoch = initial.epoch;
      this.#doc.transact(() => {
        for (const update of initial.updates) Y.applyUpdate(this.#doc, update);
      });
      this.#stored = { ancestor: initial.ancestor, dirty: initial.dirty, changes: MAX_LOGGED_CHANGES };
    }
    this.#doc.on("update", (update: Uint8Array, author: Author) => this.#changes.push({ update, author }));
  }

  get text(): string {
    return this.#text.toString();
  }

  get empty(): boolean {
    return this.#peers.size === 0;
  }

  setText(text: string, author: Author): void {
    editYText(this.#text, editsBetween(this.text, text), author);
  }

  receive(viewer: Viewer, update: Uint8Array): void {
    Y.applyUpdate(this.#doc, update, { typed: viewer });
  }

  /** Stores the changes made since the last call, then sends them and the status. True if there were any. */
  publish(ancestor: string, status: DocumentStatus): boolean {
    const changes = this.#changes.splice(0);
    if (this.#stored || status.dirty || changes.some(({ author }) => author !== "disk")) {
      this.#persist(ancestor, status.dirty, changes);
    }
    for (const { update, author } of changes) {
      for (const viewer of this.#peers.keys()) {
        const source = sourceFor(viewer, author);
        if (source) this.send(viewer, { type: "update", update, source });
      }
    }
    const serialized = JSON.stringify(status);
    if (serialized !== this.#sentStatus) this.broadcast({ type: "status", status });
    this.#sentStatus = serialized;
    return changes.length > 0;
  }

  join(viewer: Viewer, status: DocumentStatus): void {
    const { known, canEdit } = viewer;
    const update = Y.encodeStateAsUpdate(this.#doc, known?.epoch === this.#epoch ? known.vector : undefined);
    const vector = Y.encodeStateVector(this.#doc);
    this.send(viewer, { type: "opened", epoch: this.#epoch, update, vector, status, canEdit });
    for (const peer of this.#peers.values()) this.send(viewer, { type: "peer", peer });
    const peer = { id: this.#nextPeerId++, name: viewer.name, cursor: null };
    this.broadcast({ type: "peer", peer });
    this.#peers.set(viewer, peer);
  }

  presence(viewer: Viewer, cursor: Cursor | null): void {
    const previous = this.#peers.get(viewer);
    if (!previous) return;
    const peer = { ...previous, cursor };
    this.#peers.set(viewer, peer);
    this.broadcast({ type: "peer", peer }, viewer);
  }

  leave(viewer: Viewer): void {
    const peer = this.#peers.get(viewer);
    this.#peers.delete(viewer);
    if (peer) this.broadcast({ type: "left", id: peer.id });
  }

  /** An editor keeps its own copy of an update until this reaches it. */
  acknowledge(viewer: Viewer, seq: number): void {
    this.send(viewer, { type: "stored", seq });
  }

  send(viewer: Viewer, message: ServerMessage): void {
    this.#enqueue(() => (!this.#abandoned || message.type === "moved") && viewer.send(message));
  }

  broadcast(message: ServerMessage, except?: Viewer): void {
    for (const viewer of this.#peers.keys()) if (viewer !== except) this.send(viewer, message);
  }

  /**
   * Call before typing is written to the file. After a crash it would otherwise come back twice: from the draft or its
   * editor, and as someone's change on disk.
   */
  announceSave(save: PendingSave): Promise<void> {
    this.#saving = save;
    this.#write(() => this.#snapshot());
    return this.flushed();
  }

  /** Resolves when all that was published is stored and sent. Rejects as soon as an attempt to store it fails. */
  flushed(): Promise<void> {
    return new Promise((resolve, reject) => {
      const stop = this.#failures.on((error) => {
        stop();
        reject(new AppError("unavailable", `The server cannot store anything: ${messageOf(error)}. Check its disk.`));
      });
      this.#enqueue(() => resolve(stop()));
    });
  }

  /** Resolves when all that was published is stored and sent, or storing has failed once more. */
  close(): Promise<void> {
    this.#closing.abort();
    return this.#outbox;
  }

  #persist(ancestor: string, dirty: boolean, changes: { update: Uint8Array }[]): void {
    const stored = this.#stored;
    const appendable = changes.length === 0 || (stored?.changes ?? 0) < MAX_LOGGED_CHANGES;
    if (appendable && stored?.ancestor === ancestor && stored.dirty === dirty) {
      stored.changes += changes.length;
      for (const { update } of changes) this.#write(() => this.store.append(this.#epoch, update));
    } else {
      if (stored?.ancestor !== ancestor) this.#saving = null;
      this.#stored = { ancestor, dirty, changes: 0 };
      this.#write(() => this.#snapshot());
    }
  }

  /** Stores the text as it is by now. Changes still on their way to the store are then there twice, which is harmless. */
  async #snapshot(): Promise<void> {
    if (!this.#stored) return;
    const { ancestor, dirty } = this.#stored;
    await this.store.snapshot(this.key, {
      epoch: this.#epoch,
      state: Y.encodeStateAsUpdate(this.#doc),
      ancestor,
      dirty,
      saving: this.#saving,
    });
  }

  /** Holds back all that follows until the write, or a later snapshot in its place, has gone through. */
  #write(write: () => Promise<void>): void {
    const attempt = (count: number): Promise<void> =>
      (count === 0 ? write() : this.#snapshot()).catch((error: unknown) => {
        if (count === 0) this.onError(error);
        this.#failures.emit(error);
        throw error;
      });
    const abandon = (): void => {
      this.#abandoned = true;
    };
    this.#enqueue(() => this.#abandoned || untilStored(attempt, this.#closing.signal).catch(abandon));
  }

  #enqueue(step: () => unknown): void {
    this.#outbox = this.#outbox.then(step).then(() => {}, this.onError);
  }
}

function sourceFor(viewer: Viewer, author: Author): UpdateSource | null {
  if (typeof author === "string") return author === "disk" ? "disk" : "peer";
  if ("typed" in author) return author.typed === viewer ? null : "peer";
  return author.asked === viewer ? "you" : "peer";
}
