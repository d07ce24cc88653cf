import * as Y from "yjs";
import type { TextEdit } from "@/lib/text/edits";
import type { Cursor, UpdateSource } from "./protocol";
import { editsOfEvent, editYText, TEXT_NAME } from "./y-text";

/** Two offsets. They are equal when nothing is selected. */
export interface Selection {
  anchor: number;
  head: number;
}

export type EditSource = UpdateSource | "undo";

export interface ReplicaListener {
  /** The text changed other than by `edit`. */
  edited(edits: TextEdit[], source: EditSource): void;
  /** This editor made a change that the server needs. */
  updated(update: Uint8Array): void;
}

const TYPED = "typed";

/** One editor's copy of one epoch of a document, with an undo stack of that editor's changes alone. */
export class Replica {
  readonly #doc = new Y.Doc();
  readonly #text = this.#doc.getText(TEXT_NAME);
  readonly history: Y.UndoManager;

  constructor(
    readonly epoch: string,
    state: Uint8Array,
  ) {
    Y.applyUpdate(this.#doc, state);
    this.history = new Y.UndoManager(this.#text, { trackedOrigins: new Set<unknown>([TYPED, "you"]) });
  }

  listen(listener: ReplicaListener): void {
    this.#text.observe((event, { origin }) => {
      if (origin !== TYPED) listener.edited(editsOfEvent(event), origin === this.history ? "undo" : origin);
    });
    this.#doc.on("update", (update: Uint8Array, origin: unknown) => {
      if (origin === TYPED || origin === this.history) listener.updated(update);
    });
  }

  get text(): string {
    return this.#text.toString();
  }

  get length(): number {
    return this.#text.length;
  }

  get vector(): Uint8Array {
    return Y.encodeStateVector(this.#doc);
  }

  /** All that a copy at `vector` lacks, or the whole state. */
  since(vector?: Uint8Array): Uint8Array {
    return Y.encodeStateAsUpdate(this.#doc, vector);
  }

  edit(edits: readonly TextEdit[]): void {
    editYText(this.#text, edits, TYPED);
  }

  receive(update: Uint8Array, source: UpdateSource): void {
    // A revert or a settled conflict is an undo step of its own.
    if (source === "you") this.history.stopCapturing();
    Y.applyUpdate(this.#doc, update, source);
    if (source === "you") this.history.stopCapturing();
  }

  cursorAt({ anchor, head }: Selection): Cursor {
    // Each end clings to the character before it, so it stays put when someone types at that very place.
    const encode = (offset: number) =>
      Y.encodeRelativePosition(Y.createRelativePositionFromTypeIndex(this.#text, offset, -1));
    return { anchor: encode(anchor), head: encode(head) };
  }

  /** Null if the cursor is in text that has not arrived. */
  selectionOf(cursor: Cursor): Selection | null {
    const [anchor, head] = [cursor.anchor, cursor.head].map(
      (bytes) => Y.createAbsolutePositionFromRelativePosition(Y.decodeRelativePosition(bytes), this.#doc)?.index,
    );
    return anchor === undefined || head === undefined ? null : { anchor, head };
  }
}
