import { SerializeAddon } from "@xterm/addon-serialize";
import type { IMarker, Terminal } from "@xterm/headless";
import * as headless from "@xterm/headless";
import { SCROLLBACK_LINES } from "@/lib/terminal/protocol";
import type { TerminalSize } from "@/server/runner/types";

/** Under Node's own loader the package has only a default export. */
const xterm = (headless as { default?: typeof headless }).default ?? headless;

/** Modes that the serializer leaves out: whether the cursor shows, and the mouse's SGR encoding. */
const EXTRA_MODES = [25, 1006];

/** A copy of what a terminal shows, from which any viewer can be brought up to date. */
export class Screen {
  readonly #terminal: Terminal;
  readonly #serializer = new SerializeAddon();
  readonly #extraModes = new Map<number, string>();
  #commandLine: IMarker | undefined;
  #typed = false;

  /** `onReply` gets the answers to a program's queries, such as where the cursor is. */
  constructor(size: TerminalSize, onReply: (text: string) => void) {
    this.#terminal = new xterm.Terminal({
      ...size,
      scrollback: SCROLLBACK_LINES,
      allowProposedApi: true,
      logLevel: "off",
    });
    this.#terminal.loadAddon(this.#serializer);
    this.#terminal.onData((text) => text && onReply(text));
    const { parser } = this.#terminal;
    for (const final of ["h", "l"]) {
      parser.registerCsiHandler({ prefix: "?", final }, (modes) => {
        for (const mode of EXTRA_MODES) if (modes.includes(mode)) this.#extraModes.set(mode, `\x1b[?${mode}${final}`);
        return false;
      });
    }
    parser.registerEscHandler({ final: "c" }, () => {
      this.#extraModes.clear();
      return false;
    });
  }

  get size(): TerminalSize {
    return { cols: this.#terminal.cols, rows: this.#terminal.rows };
  }

  write(text: string, onParsed: () => void): void {
    this.#terminal.write(text, onParsed);
  }

  resize({ cols, rows }: TerminalSize): void {
    this.#terminal.resize(cols, rows);
  }

  /** Escape sequences that draw it on an empty terminal of the same size. */
  serialize(): string {
    return this.#serializer.serialize() + [...this.#extraModes.values()].join("");
  }

  /** Notes the line on which a command is entered. */
  noteInput(data: string): void {
    // After input, xterm parses the next output at once instead of on a timer, which keeps the echo quick.
    this.#terminal.input("", true);
    this.#typed ||= data !== "\r";
    if (!data.includes("\r") || !this.#typed || this.#terminal.buffer.active.type !== "normal") return;
    this.#typed = false;
    this.#commandLine?.dispose();
    this.#commandLine = this.#terminal.registerMarker(0);
  }

  /** The last command and what it printed, as plain text. `atPrompt` leaves out the line that the cursor is on. */
  lastOutput(atPrompt: boolean): string {
    const buffer = this.#terminal.buffer.active;
    const startOfLine = (row: number): number => {
      let start = row;
      while (start > 0 && buffer.getLine(start)?.isWrapped) start--;
      return start;
    };
    const first = startOfLine(buffer.type === "normal" ? Math.max(0, this.#commandLine?.line ?? 0) : 0);
    const end = atPrompt ? startOfLine(buffer.baseY + buffer.cursorY) : buffer.length;
    let text = "";
    for (let row = first; row < end; row++) {
      const continues = buffer.getLine(row + 1)?.isWrapped;
      text += `${buffer.getLine(row)?.translateToString(true) ?? ""}${continues ? "" : "\n"}`;
    }
    return text.trimEnd();
  }

  dispose(): void {
    this.#terminal.dispose();
  }
}
