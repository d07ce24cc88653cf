import { setTimeout as delay } from "node:timers/promises";
import type { Conflict, DocumentAction, DocumentStatus, Unreadable } from "@/lib/documents/protocol";
import { AppError, messageOf } from "@/lib/errors";
import { type Choice, mergeText, type Overlap } from "@/lib/text/merge";
import { digestOf } from "@/server/digest";
import { watchFile } from "@/server/runner/watch-file";
import { type Decoded, encodeText, lineEndingsOf } from "./codec";
import { rebase } from "./rebase";
import { type Author, Room } from "./room";
import type { DocumentStore, Draft } from "./store";
import type { DiskText, TextFile } from "./text-file";
import type { LiveChange } from "./types";
import type { DocumentHandle, Viewer } from "./viewer";

/** Many programs empty or remove a file just before they write it. That state is believed only if it lasts this long. */
const REWRITE_GRACE_MS = 100;
/** Typing moves a conflict or ends it. It is looked at again this long after a keystroke. */
const CONFLICT_RECHECK_MS = 100;

export interface DocumentHost {
  /** Runs after every earlier task on this file. All methods that touch the disk are called inside it. */
  exclusive<T>(task: () => Promise<T>): Promise<T>;
  notify(kind: LiveChange["kind"]): void;
  personWrote(before: Uint8Array | null, after: Uint8Array): void;
  /** An editor has left. */
  left(): void;
  onError(error: unknown): void;
}

/**
 * Keeps an open file's shared text and its disk in step. `ancestor` is the text that both descend from: the disk's
 * own, except at a conflict, where it keeps the lines from before both changes until a person chooses.
 */
export class LiveDocument {
  readonly room: Room;
  #ancestor: string;
  #disk: DiskText | Unreadable;
  /** The format last seen on disk, in which a deleted file is written again. */
  #format: Decoded | null = null;
  #conflicts: Conflict[] = [];
  #refreshQueued = false;
  #recheck: NodeJS.Timeout | undefined;
  #closed = false;
  readonly #unwatch: () => void;

  static async load(
    file: TextFile,
    store: DocumentStore,
    host: DocumentHost,
    seed: string | null,
  ): Promise<LiveDocument> {
    const [draft, disk] = await Promise.all([store.draft(file.key), file.read()]);
    const initial = draft ?? (typeof disk === "string" && seed !== null ? seed : file.readable(disk).text);
    const document = new LiveDocument(file, store, host, initial, disk);
    if (typeof disk === "string" && seed === null && !document.dirty) {
      await document.close();
      file.readable(disk);
    }
    // The file may have changed between the read and the start of the watch.
    document.#refreshSoon();
    return document;
  }

  private constructor(
    readonly file: TextFile,
    store: DocumentStore,
    private readonly host: DocumentHost,
    initial: Draft | string,
    disk: DiskText | Unreadable,
  ) {
    this.room = new Room(file.key, store, initial, host.onError);
    this.#ancestor = typeof initial === "string" ? initial : ancestorOf(initial, disk);
    this.#disk = disk;
    this.#merge("disk");
    this.#unwatch = watchFile(file.runner, file.key.path, () => this.#refreshSoon());
  }

  attach(viewer: Viewer): DocumentHandle {
    this.room.join(viewer, this.#status);
    return {
      update: (seq, update, ancestor) => {
        if (this.#closed) return;
        this.room.receive(viewer, update);
        if (ancestor === null) {
          this.#typed();
        } else {
          this.#ancestor = ancestor;
          this.#merge("disk");
        }
        this.room.acknowledge(viewer, seq);
      },
      presence: (cursor) => this.room.presence(viewer, cursor),
      act: (id, action) => {
        void this.host
          .exclusive(() => this.#act(viewer, action))
          .finally(() => this.room.flushed())
          .then(() => null, messageOf)
          .then((error) => viewer.send({ type: "done", id, error }));
      },
      detach: () => {
        this.room.leave(viewer);
        this.host.left();
      },
    };
  }

  async read(): Promise<string> {
    await this.refresh();
    this.file.readable(this.#disk);
    return this.room.text;
  }

  async refresh(): Promise<void> {
    this.#adopt(await this.file.read());
  }

  /** The agent saw the unsaved typing, and its tests read the disk, so the typing is saved along with its change. */
  writeForAgent(text: string, base: string | null): Promise<void> {
    const { path } = this.file.key;
    return this.file.untilWritten(async () => {
      await this.refresh();
      const over = this.file.replaceable(this.#disk);
      const live = this.room.text;
      // Saving would settle a conflict, or bring back a deleted file's text, which only a person may do.
      const carried = over && this.#conflicts.length === 0 ? over : null;
      const merged = over ? rebase(path, base ?? over.text, carried ? live : over.text, text) : text;
      const typed = carried && live !== carried.text ? await encodeText(live, carried) : null;
      if (typed) await this.room.announceSave({ digest: digestOf(merged), ancestor: live });
      const written = await this.file.write(merged, over);
      if (!written) return false;
      if (carried) this.#ancestor = live;
      if (carried && typed) this.host.personWrote(carried.bytes, typed);
      this.#adopt(written);
      this.host.notify("save");
      return true;
    });
  }

  async editForPerson(change: (text: string) => string): Promise<boolean> {
    await this.refresh();
    const disk = this.file.readable(this.#disk);
    // Refuses a file that can never be saved, before its text is touched.
    if (disk.lossy) await encodeText(disk.text, disk);
    const wasDirty = this.dirty;
    const before = this.room.text;
    const after = change(before);
    if (after === before) return false;
    this.room.setText(after, "person");
    this.#typed();
    if (!wasDirty) await this.#save();
    return true;
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#unwatch();
    clearTimeout(this.#recheck);
    await this.room.close();
  }

  async #act(viewer: Viewer, action: DocumentAction): Promise<void> {
    if (this.#closed) throw new AppError("conflict", `${this.file.key.path} has moved. Try again.`);
    if (action.kind === "save") return this.#save();
    await this.refresh();
    if (action.kind === "resolve") {
      this.#merge({ asked: viewer }, (overlap) => (action.ids.includes(idOf(overlap)) ? action.choice : undefined));
    } else {
      this.room.setText(this.#savedText, { asked: viewer });
      this.#merge("disk");
    }
  }

  #save(): Promise<void> {
    // A write fails if the disk has changed, so the first try needs no look at it, unless it would not get that far.
    let blind = this.dirty && this.#conflicts.length === 0 && typeof this.#disk !== "string" && !this.#disk.lossy;
    return this.file.untilWritten(async () => {
      if (!blind) await this.refresh();
      blind = false;
      if (this.#conflicts.length > 0) {
        throw new AppError("conflict", `${this.file.key.path} also changed on disk. Choose a version before saving.`);
      }
      const over = this.file.replaceable(this.#disk);
      const text = this.room.text;
      if (text === over?.text) return true;
      await this.room.announceSave({ digest: digestOf(text), ancestor: text });
      const written = await this.file.write(text, over, this.#format);
      if (!written) return false;
      this.#ancestor = text;
      this.#adopt(written);
      this.host.personWrote(over?.bytes ?? null, written.bytes);
      this.host.notify("save");
      return true;
    });
  }

  /** A watcher event is only a hint. Events that come while one read waits become that read. */
  #refreshSoon(): void {
    if (this.#refreshQueued) return;
    this.#refreshQueued = true;
    this.host
      .exclusive(async () => {
        this.#refreshQueued = false;
        if (this.#closed) return;
        let disk = await this.file.read();
        const until = Date.now() + REWRITE_GRACE_MS;
        while (isBlank(disk) && !isBlank(this.#disk) && Date.now() < until) {
          await delay(REWRITE_GRACE_MS / 20);
          disk = await this.file.read();
        }
        if (!this.#closed) this.#adopt(disk);
      })
      .catch(this.host.onError);
  }

  #adopt(disk: DiskText | Unreadable): void {
    this.#disk = disk;
    this.#merge("disk");
  }

  /** Reads the shared text and changes it in one step, so that no keystroke can fall in between. */
  #merge(author: Author, choose?: (overlap: Overlap) => Choice | undefined): void {
    if (typeof this.#disk === "string") {
      this.#conflicts = [];
    } else {
      const { text, ancestor, conflicts } = mergeText(this.#ancestor, this.room.text, this.#disk.text, choose);
      this.room.setText(text, author);
      const hasMoved = choose !== undefined || ancestor !== this.#ancestor;
      this.#ancestor = ancestor;
      this.#format = this.#disk;
      // Whatever was merged shifts the conflicts in the new ancestor, by whose lines they are named. Among repeated
      // lines a second merge can give another text, and its conflicts are then not those of this one.
      const again = hasMoved && conflicts.length > 0 ? mergeText(ancestor, text, this.#disk.text) : null;
      const open = again?.text === text && again.conflicts.length > 0 ? again.conflicts : conflicts;
      this.#conflicts = open.map((each) => ({
        id: idOf(each),
        line: each.line,
        count: each.ours.length,
        theirs: each.theirs,
      }));
    }
    this.#publish();
  }

  #typed(): void {
    this.#publish();
    if (this.#conflicts.length === 0) return;
    this.#recheck ??= setTimeout(() => {
      this.#recheck = undefined;
      this.#refreshSoon();
    }, CONFLICT_RECHECK_MS);
  }

  #publish(): void {
    if (this.room.publish(this.#ancestor, this.#status)) this.host.notify("change");
  }

  get #savedText(): string {
    return typeof this.#disk === "string" ? this.#ancestor : this.#disk.text;
  }

  get dirty(): boolean {
    return this.room.text !== this.#savedText;
  }

  get #status(): DocumentStatus {
    const format = this.#format;
    return {
      dirty: this.dirty,
      unreadable: typeof this.#disk === "string" ? this.#disk : null,
      lossy: format?.lossy ?? false,
      encoding: format?.encoding ?? "utf-8",
      bom: format?.bom ?? false,
      endings: format ? lineEndingsOf(format) : "LF",
      conflicts: this.#conflicts,
    };
  }
}

function ancestorOf({ ancestor, saving }: Draft, disk: DiskText | Unreadable): string {
  return saving && typeof disk !== "string" && digestOf(disk.text) === saving.digest ? saving.ancestor : ancestor;
}

function isBlank(disk: DiskText | Unreadable): boolean {
  return typeof disk === "string" ? disk === "missing" : disk.bytes.length === 0;
}

/** Changes with the disk's version, so that a choice never applies to lines that its maker did not see. */
function idOf({ baseLine, theirs }: Overlap): string {
  return digestOf(JSON.stringify([baseLine, theirs]));
}
