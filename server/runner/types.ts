/**
 * Everything that touches a workspace goes through its runner. Paths are relative to the workspace, with `/`,
 * and `""` is its root. A path that leaves it, by `..` or by symlink, is refused. Failures are `AppError`s.
 */
export interface Runner {
  /** The workspace's absolute path, as its processes see it. */
  readonly root: string;
  /** An absolute folder outside the workspace that its processes can use, such as for checkpoints. */
  readonly stateDir: string;
  readonly files: Files;
  /** Reports changes directly inside one folder, which need not exist yet. `null` means that anything may have changed. */
  watch(folder: string, listener: (names: string[] | null) => void): () => void;
  /** Every file that ignore rules do not hide. */
  listFiles(options?: { folder?: string; glob?: string }): Promise<string[]>;
  /** Fuzzy search on paths, best first. */
  findPaths(query: string, options: { limit: number; folders?: boolean }): Promise<PathMatch[]>;
  search(query: SearchQuery, signal: AbortSignal): AsyncIterable<SearchMatch[]>;
  /** Starts a process in a group of its own, which never outlives the server. */
  spawn(options: SpawnOptions): Promise<Process>;
  /** Runs a process to its end. A non-zero exit is a result, not an error. */
  exec(options: SpawnOptions & { stdin?: string | Uint8Array; signal?: AbortSignal }): Promise<ExecResult>;
  close(): Promise<void>;
}

export interface FileStat {
  kind: "file" | "folder";
  size: number;
  modifiedAt: number;
  symlink: boolean;
}

export interface FolderEntry {
  name: string;
  kind: "file" | "folder";
  symlink: boolean;
}

export interface Files {
  stat(path: string): Promise<FileStat | null>;
  list(folder: string): Promise<FolderEntry[]>;
  /** The path with symlinks resolved. Accepts an absolute path inside the workspace. The file need not exist. */
  resolve(path: string): Promise<string>;
  read(path: string, range?: { offset: number; length: number }): Promise<Uint8Array>;
  /**
   * Atomic, keeps the mode, writes through symlinks and creates missing folders. With `expected` it fails as a
   * conflict unless the file holds exactly those bytes, or, for null, does not exist.
   */
  write(path: string, bytes: Uint8Array, options?: { expected?: Uint8Array | null; mode?: number }): Promise<void>;
  createFolder(path: string): Promise<void>;
  /** Never overwrites. */
  move(from: string, to: string): Promise<void>;
  /** Removes a file, a symlink itself, or an empty folder; with `recursive`, a whole folder. */
  remove(path: string, options?: { recursive?: boolean }): Promise<void>;
}

export interface PathMatch {
  path: string;
  kind: "file" | "folder";
  /** Positions of the matched characters in `path`. */
  indexes: number[];
}

export interface SearchQuery {
  pattern: string;
  regex?: boolean;
  caseSensitive?: boolean;
  wholeWord?: boolean;
  folder?: string;
  include?: string[];
  exclude?: string[];
  limit: number;
}

export interface SearchMatch {
  path: string;
  /** From 1. */
  line: number;
  text: string;
  /** Start and end offsets in `text`. */
  ranges: [number, number][];
}

export interface SpawnOptions {
  command: string;
  args: string[];
  cwd?: string;
  /** Laid over the user's environment, from which our own settings and secrets are removed. Null unsets. */
  env?: Record<string, string | null>;
}

export interface Exit {
  code: number | null;
  signal: string | null;
}

export interface Process {
  stdin: WritableStream<Uint8Array>;
  stdout: ReadableStream<Uint8Array>;
  stderr: ReadableStream<Uint8Array>;
  exited: Promise<Exit>;
  /** Ends the whole process group, by force if need be. */
  kill(): Promise<void>;
}

export interface ExecResult extends Exit {
  stdout: Buffer;
  stderr: string;
}
