import { posix } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Diagnostic, DocumentDiagnosticReport, PublishDiagnosticsParams } from "vscode-languageserver-protocol";
import { createEmitter } from "@/lib/emitter";
import { AppError } from "@/lib/errors";
import type { Runner } from "@/server/runner/types";
import { Connection } from "./connection";
import type { Definition, Launch } from "./definitions";
import { SourceWatch } from "./source-watch";
import type { Problem } from "./types";

const MAX_FILE_CHARS = 2_000_000;
/** Files that stay under watch after an agent checked them, beside those open in an editor. */
const MAX_CHECKED_FILES = 30;
const MAX_PROBLEMS_PER_FILE = 500;
const MAX_MESSAGE_CHARS = 4000;
const TYPING_PAUSE_MS = 200;
const SEVERITIES = ["error", "error", "warning", "info", "hint"] as const;
const FILE_EVENTS = { created: 1, changed: 2, deleted: 3 };

export interface ServerHost {
  runner: Runner;
  readText(path: string): Promise<string>;
  isOpen(path: string): boolean;
  problemsChanged(): void;
}

interface SyncedFile {
  text: string;
  version: number;
}

/** A running server, with the files it has been given and the problems it has found. */
export class LanguageServer {
  readonly connection: Connection;
  readonly problems = new Map<string, Problem[]>();
  /** Least recently used first. */
  readonly #files = new Map<string, SyncedFile>();
  readonly #published = createEmitter<{ path: string; version: number }>();
  readonly #watch: SourceWatch;
  #version = 0;
  #syncing: Promise<unknown> = Promise.resolve();
  #refreshTimer: NodeJS.Timeout | undefined;
  #stopped = false;

  static async start(definition: Definition, launch: Launch, host: ServerHost): Promise<LanguageServer> {
    const { command, args } = launch;
    return new LanguageServer(
      definition,
      new Connection(definition.name, await host.runner.spawn({ command, args })),
      host,
    );
  }

  private constructor(
    readonly definition: Definition,
    connection: Connection,
    private readonly host: ServerHost,
  ) {
    this.connection = connection;
    connection.rpc.onNotification("textDocument/publishDiagnostics", (params: PublishDiagnosticsParams) =>
      this.#onPublished(params),
    );
    connection.rpc.onRequest("workspace/diagnostic/refresh", () => this.refreshSoon());
    this.#watch = new SourceWatch(
      host.runner,
      (path) => this.#languageOf(path) !== undefined,
      (changes) => {
        const events = changes.map(({ path, change }) => ({ uri: this.uriOf(path), type: FILE_EVENTS[change] }));
        connection.notify("workspace/didChangeWatchedFiles", { changes: events });
        this.refreshSoon();
      },
    );
  }

  get hasOpenFiles(): boolean {
    return [...this.#files.keys()].some((path) => this.host.isOpen(path));
  }

  uriOf(path: string): string {
    return pathToFileURL(posix.join(this.host.runner.root, path)).href;
  }

  /** Null outside the workspace. */
  pathOf(uri: string): string | null {
    if (!uri.startsWith("file:///")) return null;
    const path = posix.relative(this.host.runner.root, fileURLToPath(uri));
    return path.startsWith("../") ? null : path;
  }

  /** Gives the server this file, and the present text of every other that it holds. */
  async sync(path?: string): Promise<void> {
    await this.#watch.flush();
    const run = async (): Promise<void> => {
      const others = [...this.#files.keys()].filter((other) => other !== path);
      const checked = others.filter((other) => !this.host.isOpen(other));
      const dropped = new Set(checked.slice(0, -MAX_CHECKED_FILES));
      await Promise.all(
        others.map((other) => (dropped.has(other) ? this.release(other) : this.#send(other).catch(() => {}))),
      );
      if (path !== undefined) await this.#send(path, true);
    };
    const done = this.#syncing.then(run);
    this.#syncing = done.catch(() => {});
    await done;
  }

  /** Brings the file's problems up to its present text, and says whether that worked. Others' follow where they can be asked for. */
  async check(path: string, signal: AbortSignal): Promise<boolean> {
    const file = this.#files.get(path);
    if (!file || signal.aborted) return false;
    if (this.connection.capabilities.diagnosticProvider)
      return (await this.#pullAll()).includes(path) || this.#pull(path, file);
    // An unchanged file can have new problems through its imports. A new version tells that answer from older ones.
    const version = this.#change(path, file, file.text);
    return new Promise((resolve) => {
      const finish = (answered: boolean): void => {
        stop();
        resolve(answered);
      };
      const stop = this.#published.on((event) => event.path === path && event.version >= version && finish(true));
      signal.addEventListener("abort", () => finish(false), { once: true });
    });
  }

  refreshSoon(): void {
    clearTimeout(this.#refreshTimer);
    if (this.#stopped) return;
    this.#refreshTimer = setTimeout(() => void this.sync().then(() => this.#pullAll()), TYPING_PAUSE_MS);
  }

  saved(path: string): void {
    if (this.#files.has(path))
      this.connection.notify("textDocument/didSave", { textDocument: { uri: this.uriOf(path) } });
  }

  release(path: string): void {
    if (this.#files.delete(path))
      this.connection.notify("textDocument/didClose", { textDocument: { uri: this.uriOf(path) } });
    this.#setProblems(path, []);
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#refreshTimer);
    this.#watch.close();
    await this.connection.kill();
  }

  #languageOf(path: string): string | undefined {
    return this.definition.languages[posix.extname(path).toLowerCase()];
  }

  async #send(path: string, used = false): Promise<void> {
    let text: string;
    try {
      text = await this.host.readText(path);
      if (text.length > MAX_FILE_CHARS) {
        throw new AppError("too_large", `${path} has more than 2,000,000 characters, too many for a language server.`);
      }
    } catch (error) {
      this.release(path);
      throw error;
    }
    const file = this.#files.get(path);
    if (file && file.text !== text) this.#change(path, file, text);
    if (!used) return;
    const version = file?.version ?? ++this.#version;
    this.#files.delete(path);
    this.#files.set(path, file ?? { text, version });
    if (file) return;
    this.#watch.include(path);
    this.connection.notify("textDocument/didOpen", {
      textDocument: { uri: this.uriOf(path), languageId: this.#languageOf(path), version, text },
    });
  }

  #change(path: string, file: SyncedFile, text: string): number {
    Object.assign(file, { text, version: ++this.#version });
    this.connection.notify("textDocument/didChange", {
      textDocument: { uri: this.uriOf(path), version: file.version },
      contentChanges: [{ text }],
    });
    return file.version;
  }

  /** Returns the paths that were answered for. */
  async #pullAll(): Promise<string[]> {
    if (!this.connection.capabilities.diagnosticProvider) return [];
    const pulls = [...this.#files]
      .reverse()
      .map(async ([path, file]) => ((await this.#pull(path, file)) ? [path] : []));
    return (await Promise.all(pulls)).flat();
  }

  async #pull(path: string, { version }: SyncedFile): Promise<boolean> {
    const params = { textDocument: { uri: this.uriOf(path) } };
    // A server drops a request when the text changes under it, and that change asks again.
    const report = await this.connection
      .request<DocumentDiagnosticReport>("textDocument/diagnostic", params)
      .catch(() => null);
    if (report?.kind !== "full" || this.#files.get(path)?.version !== version) return false;
    this.#setProblems(path, report.items);
    return true;
  }

  #onPublished({ uri, version, diagnostics }: PublishDiagnosticsParams): void {
    const path = this.pathOf(uri);
    if (path === null) return;
    const file = this.#files.get(path);
    if (file && typeof version === "number" && version < file.version) return;
    // A server that is asked for problems may still push an empty list, which must not wipe its answer.
    if (file && diagnostics.length === 0 && this.connection.capabilities.diagnosticProvider) this.refreshSoon();
    else this.#setProblems(path, diagnostics);
    this.#published.emit({ path, version: version ?? Number.POSITIVE_INFINITY });
  }

  #setProblems(path: string, diagnostics: Diagnostic[]): void {
    const problems = diagnostics
      .toSorted((a, b) => (a.severity ?? 1) - (b.severity ?? 1))
      .slice(0, MAX_PROBLEMS_PER_FILE)
      .map((diagnostic) => toProblem(path, diagnostic));
    if (JSON.stringify(problems) === JSON.stringify(this.problems.get(path) ?? [])) return;
    if (problems.length > 0) this.problems.set(path, problems);
    else this.problems.delete(path);
    this.host.problemsChanged();
  }
}

function toProblem(path: string, { range, severity, message, source, code, tags }: Diagnostic): Problem {
  return {
    path,
    line: range.start.line + 1,
    column: range.start.character + 1,
    endLine: range.end.line + 1,
    endColumn: range.end.character + 1,
    severity: SEVERITIES[severity ?? 1] ?? "error",
    message: (typeof message === "string" ? message : message.value).slice(0, MAX_MESSAGE_CHARS),
    source: source ?? null,
    code: code === undefined ? null : String(code),
    unused: tags?.includes(1),
  };
}
