/** A write that a person made through Wheelhouse. Null stands for no file. */
export interface PersonWrite {
  workspaceId: string;
  path: string;
  before: Uint8Array | null;
  after: Uint8Array | null;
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
  /** Fires for every save, and for unsaved typing just before an agent's write carries it to disk. */
  onPersonWrite(listener: (write: PersonWrite) => void): () => void;
  /** Tells those listeners of a write made elsewhere: an upload, a deletion, a replace, a reverted hunk. */
  reportPersonWrite(write: PersonWrite): void;
  /** Makes open documents follow a moved file or folder. */
  moved(workspaceId: string, from: string, to: string): Promise<void>;
}
