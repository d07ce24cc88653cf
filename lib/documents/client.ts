import { AppError } from "@/lib/errors";
import { editsBetween, type TextEdit } from "@/lib/text/edits";
import { mergeText } from "@/lib/text/merge";
import type { Channel, Link } from "./link";
import { type DocumentAction, type DocumentStatus, MAX_TEXT_BYTES, type Peer, type ServerMessage } from "./protocol";
import { type EditSource, Replica, type Selection } from "./replica";

type Opened = Extract<ServerMessage, { type: "opened" }>;

/** All that it takes to deliver typing that the server has not stored, from another page load. */
export interface Backup {
  path: string;
  epoch: string;
  state: Uint8Array;
  base: string;
  ancestor: string | null;
}

export interface DocumentState {
  /** Null until the text has arrived. */
  status: DocumentStatus | null;
  refusal: Extract<ServerMessage, { type: "refused" }> | null;
  canEdit: boolean;
  /** Whether the server hears this editor now. */
  connected: boolean;
  /** There is typing that the server has not stored. */
  unsent: boolean;
  peers: Peer[];
}

export interface DocumentEvents {
  edits(edits: TextEdit[], source: EditSource): void;
  state(state: DocumentState): void;
  /** This editor changed the text. */
  typed(): void;
  moved(path: string): void;
  /** Offline typing overlapped someone else's unsaved typing, and both versions of those lines were kept. */
  keptBoth(): void;
}

/** One editor's end of a live document. It takes edits with or without a connection, and catches up when it can. */
export class DocumentClient {
  state: DocumentState = { status: null, refusal: null, canEdit: false, connected: false, unsent: false, peers: [] };
  #replica: Replica | null = null;
  #channel: Channel | null = null;
  readonly #listeners = new Set<Partial<DocumentEvents>>();
  readonly #stopListening: () => void;
  #seq = 0;
  /** The text under the unsent typing, for a merge by text if the epoch has changed. Null when all is stored. */
  #base: string | null = null;
  #ancestor: string | null = null;
  #selection: Selection | null = null;
  readonly #actions = new Map<number, (error: Error | null) => void>();
  #nextAction = 1;
  readonly #flushes: { seq: number; resolve(): void }[] = [];

  constructor(
    private readonly link: Link,
    public path: string,
    backup?: Backup,
  ) {
    if (backup) {
      this.#use(new Replica(backup.epoch, backup.state));
      this.#base = backup.base;
      this.#ancestor = backup.ancestor;
    }
    this.#stopListening = link.onChange(() => this.reopen());
    this.reopen();
  }

  get text(): string {
    return this.#replica?.text ?? "";
  }

  get length(): number {
    return this.#replica?.length ?? 0;
  }

  get backup(): Backup | null {
    if (!this.#replica || this.#base === null) return null;
    const { epoch } = this.#replica;
    return { path: this.path, epoch, state: this.#replica.since(), base: this.#base, ancestor: this.#ancestor };
  }

  on(listener: Partial<DocumentEvents>): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  edit(edits: readonly TextEdit[]): void {
    const growth = edits.reduce((sum, { start, end, text }) => sum + text.length - (end - start), 0);
    if (growth > 0 && this.length + growth > MAX_TEXT_BYTES) {
      throw new AppError("too_large", `That would make ${this.path} larger than ${MAX_TEXT_BYTES / 1024 / 1024} MB.`);
    }
    this.#change((replica) => replica.edit(edits));
  }

  undo(): void {
    this.#change(({ history }) => history.undo());
  }

  redo(): void {
    this.#change(({ history }) => history.redo());
  }

  /** The next edit starts a new undo step. */
  endUndoStep(): void {
    this.#replica?.history.stopCapturing();
  }

  select(selection: Selection | null): void {
    this.#selection = selection;
    this.#sendPresence();
  }

  selectionOf({ cursor }: Peer): Selection | null {
    return cursor && (this.#replica?.selectionOf(cursor) ?? null);
  }

  /** The server acts after it has every edit made so far. */
  act(action: DocumentAction): Promise<void> {
    if (!this.state.connected) return Promise.reject(offline());
    const id = this.#nextAction++;
    this.#channel?.send({ type: "action", id, action });
    return new Promise((resolve, reject) => this.#actions.set(id, (error) => (error ? reject(error) : resolve())));
  }

  /** Resolves when the server has every edit made so far, or the connection has gone. */
  flush(): Promise<void> {
    if (!this.state.connected || !this.state.unsent) return Promise.resolve();
    return new Promise((resolve) => this.#flushes.push({ seq: this.#seq, resolve }));
  }

  /** Starts over on a new channel, so that nothing in flight on the old one can reach another epoch. */
  reopen(path = this.path): void {
    this.#disconnect();
    const moved = path !== this.path;
    this.path = path;
    const replica = this.#replica;
    this.#channel = this.link.channel((message) => this.#receive(message));
    const known = replica && { epoch: replica.epoch, vector: replica.vector };
    this.#channel?.send({ type: "open", path, known, seed: this.#base });
    if (moved) this.#emit((listener) => listener.moved?.(path));
    this.#update({ connected: false, peers: [] });
  }

  close(): void {
    this.#stopListening();
    this.#listeners.clear();
    this.#disconnect();
  }

  #disconnect(): void {
    this.#channel?.close();
    this.#channel = null;
    for (const settle of this.#actions.values()) settle(offline());
    this.#actions.clear();
    for (const { resolve } of this.#flushes.splice(0)) resolve();
  }

  #receive(message: ServerMessage): void {
    const others = (id: number): Peer[] => this.state.peers.filter((peer) => peer.id !== id);
    switch (message.type) {
      case "opened":
        this.#opened(message);
        break;
      case "refused":
        this.#update({ refusal: message });
        break;
      case "update":
        this.#replica?.receive(message.update, message.source);
        break;
      case "stored":
        this.#ancestor = null;
        while (this.#flushes[0] && this.#flushes[0].seq <= message.seq) this.#flushes.shift()?.resolve();
        if (message.seq === this.#seq) {
          this.#base = null;
          this.#update({});
        }
        break;
      case "status":
        this.#update({ status: message.status });
        break;
      case "peer":
        this.#update({ peers: [...others(message.peer.id), message.peer].sort((a, b) => a.id - b.id) });
        break;
      case "left":
        this.#update({ peers: others(message.id) });
        break;
      case "done":
        this.#actions.get(message.id)?.(message.error === null ? null : new Error(message.error));
        this.#actions.delete(message.id);
        break;
      case "moved":
        this.reopen(message.path);
    }
  }

  #opened({ epoch, update, vector, status, canEdit }: Opened): void {
    let replica = this.#replica;
    if (replica?.epoch === epoch) replica.receive(update, "peer");
    else replica = this.#changeEpoch(new Replica(epoch, update), status);
    if (canEdit && this.#base !== null) this.#send(replica.since(vector), this.#ancestor);
    this.#update({ status, canEdit, refusal: null, connected: true });
    if (this.#selection) this.#sendPresence();
  }

  /** The old history means nothing to this server, so unsent typing is carried over as text. */
  #changeEpoch(replica: Replica, status: DocumentStatus): Replica {
    const shown = this.text;
    const theirs = replica.text;
    if (this.#base !== null) {
      let keptBoth = false;
      // A document has one conflict at a time, with the disk. Other people's typing cannot be a side of it.
      const merge = mergeText(this.#ancestor ?? this.#base, shown, theirs, () => {
        keptBoth ||= status.dirty;
        return status.dirty ? "both" : undefined;
      });
      replica.edit(editsBetween(theirs, merge.text));
      replica.history.stopCapturing();
      this.#base = theirs;
      this.#ancestor = merge.conflicts.length > 0 ? merge.ancestor : null;
      if (keptBoth) this.#emit((listener) => listener.keptBoth?.());
    }
    const first = this.#replica === null;
    this.#use(replica);
    const edits = first ? [] : editsBetween(shown, replica.text);
    if (edits.length > 0) this.#emit((listener) => listener.edits?.(edits, "disk"));
    return replica;
  }

  #use(replica: Replica): void {
    this.#replica = replica;
    replica.listen({
      edited: (edits, source) => this.#emit((listener) => listener.edits?.(edits, source)),
      updated: (update) => {
        if (this.state.connected) this.#send(update);
        else this.#seq++;
      },
    });
  }

  #change(change: (replica: Replica) => void): void {
    if (!this.#replica) return;
    const seq = this.#seq;
    const base = this.#base ?? this.text;
    change(this.#replica);
    if (seq === this.#seq) return;
    this.#base = base;
    if (!this.state.unsent) this.#update({});
    this.#emit((listener) => listener.typed?.());
  }

  #send(update: Uint8Array, ancestor: string | null = null): void {
    this.#channel?.send({ type: "update", seq: ++this.#seq, update, ancestor });
  }

  #sendPresence(): void {
    if (!this.state.connected || !this.#replica) return;
    const cursor = this.#selection && this.#replica.cursorAt(this.#selection);
    this.#channel?.send({ type: "presence", cursor });
  }

  #update(change: Partial<DocumentState>): void {
    this.state = { ...this.state, ...change, unsent: this.#base !== null };
    this.#emit((listener) => listener.state?.(this.state));
  }

  #emit(call: (listener: Partial<DocumentEvents>) => void): void {
    for (const listener of [...this.#listeners]) call(listener);
  }
}

function offline(): AppError {
  return new AppError("unavailable", "The server cannot be reached. Your text is kept; try again when it is back.");
}
