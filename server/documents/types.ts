import type { Encoding } from "@/lib/text/encodings";
import type { DocumentHandle, Viewer } from "./viewer";

/** A write that a person made through Wheelhouse. Null stands for no file. */
export interface PersonWrite {
  workspaceId: string;
  path: string;
  before: Uint8Array | null;
  after: Uint8Array | null;
}

/** Something happened to a file that is open in an editor. The path has its symlinks resolved. */
export interface LiveChange {
  workspaceId: string;
  path: string;
  /** `open` is the first editor and `close` the last. `change` comes for every keystroke and every merged write. */
  kind: "open" | "change" | "save" | "close";
}

/** The one path by which text files are read and written. Text has LF endings and no BOM. */
export interface Documents {
  /** The live text if someone has the file open, else the disk's. Refuses binary and missing files. */
  readText(workspaceId: string, path: string): Promise<string>;
  /**
   * Writes an agent's text, keeping the file's encoding, BOM and line endings. `base` is the text that the change
   * was made against (null if unknown or new). Later changes are merged in, and an overlap fails as a conflict.
   */
  writeText(workspaceId: string, path: string, text: string, base: string | null): Promise<void>;
  /**
   * Changes a file for a person, as a replace or a rename does. `change` gets the live text and may run more than
   * once. The result is saved, unless the file has unsaved typing, which it then joins. False if nothing changed.
   */
  editText(workspaceId: string, path: string, change: (text: string) => string): Promise<boolean>;
  /** Null unless the file is open in an editor. */
  liveText(workspaceId: string, path: string): string | null;
  openPaths(workspaceId: string): string[];
  /** The open files that have unsaved typing, with their live text. */
  unsavedTexts(workspaceId: string): { path: string; text: string }[];
  onLiveChange(listener: (change: LiveChange) => void): () => void;
  /** Fires for every save, and for unsaved typing that an agent's write carries to disk. */
  onPersonWrite(listener: (write: PersonWrite) => void): () => void;
  /** Tells those listeners of a write made elsewhere: an upload, a deletion, a reverted hunk. */
  reportPersonWrite(write: PersonWrite): void;
  /** Makes open documents and unsaved text follow a file or folder that has been moved. */
  moved(workspaceId: string, from: string, to: string): Promise<void>;
  /** Reads and writes the file in this encoding from now on, for agents too. A BOM overrules it. */
  setEncoding(workspaceId: string, path: string, encoding: Encoding): Promise<void>;
  /** Files with unsaved text, open or not. */
  unsavedPaths(workspaceId: string): Promise<string[]>;
  /** Joins an editor to the file's live document. Fails with `UnreadableFile` if there is no text to show. */
  attach(workspaceId: string, path: string, viewer: Viewer): Promise<DocumentHandle>;
}
