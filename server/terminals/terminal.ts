import type { TerminalInfo } from "@/lib/terminal/protocol";
import type { Exit, Pty, TerminalSize } from "@/server/runner/types";
import { Screen } from "./screen";
import { type Viewer, Viewers } from "./viewers";

/** The program waits while this much of its output is unparsed, which bounds each turn of the event loop too. */
const MAX_UNPARSED_CHARS = 32 * 1024;
const NAME_CHECK_MS = 500;

export interface TerminalSetup extends TerminalSize {
  id: string;
  name?: string;
  command?: string;
  onChange(): void;
}

/** A program on a pty, with its screen and viewers. Output reaches viewers only after the screen has parsed it. */
export class Terminal {
  /** Settles when the program has ended and its last output is on the screen. */
  readonly exited: Promise<Exit>;
  readonly #screen: Screen;
  readonly #viewers: Viewers;
  readonly #closeListeners = new Set<() => void>();
  #name: string | undefined;
  #foreground: string;
  #exit: Exit | null = null;
  #unparsed = 0;
  #unsent = "";
  #paused = false;
  #closed = false;
  #nameTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly pty: Pty,
    private readonly setup: TerminalSetup,
  ) {
    this.#name = setup.name;
    this.#foreground = pty.program;
    this.#screen = new Screen(
      { cols: setup.cols, rows: setup.rows },
      (reply) => this.#viewers.driven || pty.write(reply),
    );
    this.#viewers = new Viewers(this.#screen, () => this.#pace());
    pty.onData((text) => this.#receive(text));
    this.exited = pty.exited.then(async (exit) => {
      if (!this.#closed) await new Promise<void>((resolve) => this.#screen.write("", resolve));
      this.#exit = exit;
      setup.onChange();
      return exit;
    });
  }

  get info(): TerminalInfo {
    return { id: this.setup.id, name: this.#name ?? this.#foreground, exit: this.#exit };
  }

  /** Returns the way to leave. Leaving does not end the program. */
  attach(viewer: Viewer, onClose: () => void): () => void {
    this.#flush();
    this.#viewers.add(viewer);
    this.#closeListeners.add(onClose);
    return () => {
      this.#viewers.remove(viewer);
      this.#closeListeners.delete(onClose);
    };
  }

  acknowledge(viewer: Viewer, bytes: number): void {
    this.#flush();
    this.#viewers.acknowledge(viewer, bytes);
  }

  input(data: string, encoding?: "latin1"): void {
    this.#screen.noteInput(data);
    this.pty.write(encoding ? Buffer.from(data, encoding) : data);
  }

  resize(viewer: Viewer, { cols, rows }: TerminalSize): void {
    this.#viewers.drive(viewer);
    if (cols === this.#screen.size.cols && rows === this.#screen.size.rows) return;
    this.#flush();
    this.#screen.resize({ cols, rows });
    this.pty.resize({ cols, rows });
    this.#viewers.broadcast({ type: "size", cols, rows });
  }

  /** An empty name goes back to naming the program in the foreground. */
  rename(name: string): void {
    this.#name = name || undefined;
    this.setup.onChange();
  }

  folder(): Promise<string> {
    return this.pty.folder();
  }

  /** Whether a program is running in it, other than a shell at its prompt. */
  async busy(): Promise<boolean> {
    return !this.#exit && (this.setup.command !== undefined || (await this.pty.foreground()) !== this.pty.program);
  }

  async lastOutput(): Promise<string> {
    return this.#screen.lastOutput(!this.#exit && !(await this.busy()));
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#nameTimer);
    for (const listener of this.#closeListeners) listener();
    await this.pty.kill();
    this.#screen.write("", () => queueMicrotask(() => this.#screen.dispose()));
  }

  #receive(text: string): void {
    if (this.#closed) return;
    this.#unparsed += text.length;
    this.#screen.write(text, () => {
      this.#unparsed -= text.length;
      if (!this.#unsent) queueMicrotask(() => this.#flush());
      this.#unsent += text;
      this.#pace();
    });
    this.#pace();
    this.#nameTimer ??= setTimeout(() => void this.#checkForeground(), NAME_CHECK_MS).unref();
  }

  async #checkForeground(): Promise<void> {
    this.#nameTimer = undefined;
    const foreground = await this.pty.foreground();
    if (!foreground || foreground === this.#foreground) return;
    this.#foreground = foreground;
    this.setup.onChange();
  }

  #flush(): void {
    if (!this.#unsent) return;
    const bytes = Buffer.from(this.#unsent);
    this.#unsent = "";
    this.#viewers.broadcast(bytes);
  }

  #pace(): void {
    const paused = !this.#closed && (this.#viewers.behind || this.#unparsed > MAX_UNPARSED_CHARS);
    if (paused === this.#paused) return;
    this.#paused = paused;
    if (paused) this.pty.pause();
    else this.pty.resume();
  }
}
