import type { Duplex } from "node:stream";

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
  readonly trash: Trash;
  /** Reports changes directly inside one folder, which need not exist yet. `null` means that anything may have changed. */
  watch(folder: string, listener: (names: string[] | null) => void, options?: WatchOptions): () => void;
  /** The system's error code while it refuses watchers and some folders are polled instead. */
  watchFault(): string | null;
  onWatchFault(listener: () => void): () => void;
  /** Every file that ignore rules do not hide, sorted. `glob` is relative to `folder`; without `/` it matches at any depth. */
  listFiles(options?: { folder?: string; glob?: string }): Promise<string[]>;
  /** Fuzzy search on paths, best first. */
  findPaths(query: string, options: { limit: number; folders?: boolean }): Promise<PathMatch[]>;
  search(query: SearchQuery, signal: AbortSignal): AsyncIterable<SearchMatch[]>;
  /** Starts a process in a group of its own, which never outlives the server. */
  spawn(options: SpawnOptions): Promise<Process>;
  /** Runs a process to its end. A non-zero exit is a result, not an error. */
  exec(options: SpawnOptions & { stdin?: string | Uint8Array; signal?: AbortSignal }): Promise<ExecResult>;
  /** Starts a process on a pseudo-terminal. Without a command, it is the user's shell. */
  pty(options: Partial<SpawnOptions> & TerminalSize): Promise<Pty>;
  /** The local TCP ports on which processes running in the workspace listen. Empty where the system does not tell. */
  listeningPorts(): Promise<ListeningPort[]>;
  /** A TCP connection as the workspace's processes would make it, by default to their own loopback. */
  connect(port: number, host?: string): Promise<Duplex>;
  /** HTTP as the workspace's processes would reach it. Pass `redirect` as "manual" or "error". */
  fetch: typeof fetch;
  close(): Promise<void>;
}

export interface ListeningPort {
  port: number;
  program: string;
}

export interface WatchOptions {
  /** Report only entries that appear, vanish or are replaced, not writes to them. */
  entriesOnly?: boolean;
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

export interface WriteOptions {
  expected?: Uint8Array | null;
  mode?: number;
}

export interface TrashEntry {
  id: string;
  path: string;
  kind: "file" | "folder";
  deletedAt: number;
}

/** Deleted files, kept outside the workspace for a while. */
export interface Trash {
  /** With `copy`, the file also stays where it is. */
  put(path: string, options?: { copy?: boolean }): Promise<TrashEntry>;
  /** Newest first. */
  list(): Promise<TrashEntry[]>;
  /** Puts an entry back where it was. Never overwrites. */
  restore(id: string): Promise<TrashEntry>;
  empty(): Promise<void>;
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
  write(path: string, bytes: Uint8Array | AsyncIterable<Uint8Array>, options?: WriteOptions): Promise<void>;
  createFolder(path: string): Promise<void>;
  /** Never overwrites. */
  move(from: string, to: string): Promise<void>;
  /** Copies a file or a whole folder, with symlinks as they are. Never overwrites. */
  copy(from: string, to: string): Promise<void>;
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
  /** Someone is waiting for the first match, so likely files are searched ahead of the rest. */
  interactive?: boolean;
  pattern: string;
  regex?: boolean;
  caseSensitive?: boolean;
  wholeWord?: boolean;
  folder?: string;
  include?: string[];
  exclude?: string[];
  /** Fills `replacements`, with `$1` and `$name` expanded. Nothing is written. */
  replace?: string;
  /** Searched in place of the files at these paths. */
  texts?: { path: string; text: string }[];
  limit: number;
}

export interface SearchMatch {
  path: string;
  /** From 1. */
  line: number;
  /** The line without its ending or a BOM. A very long line comes as several matches, each with a part of it. */
  text: string;
  /** Where `text` starts in its line. Offsets count UTF-16 units. */
  offset: number;
  /** Start and end offsets in `text`. */
  ranges: [number, number][];
  /** What each range would become, when the query has `replace`. */
  replacements?: string[];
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

export interface TerminalSize {
  cols: number;
  rows: number;
}

export interface Pty {
  /** The name of the program that was started. */
  readonly program: string;
  /** Add the listener before the next `await`, or early output is missed. */
  onData(listener: (text: string) => void): void;
  write(data: string | Uint8Array): void;
  resize(size: TerminalSize): void;
  /** Stops reading, so that the program blocks once the system's buffer is full. */
  pause(): void;
  resume(): void;
  /** The name of the program in the foreground. */
  foreground(): Promise<string>;
  /** The absolute path of the folder that the program is in, or where the system does not tell, that it started in. */
  folder(): Promise<string>;
  /** Settles after the last output. */
  exited: Promise<Exit>;
  /** Hangs up, then ends what is left of the process group. */
  kill(): Promise<void>;
}
