import type { Terminal } from "@xterm/xterm";
import { workspaceId } from "@/components/api/boot";
import { socketUrl } from "@/components/api/urls";
import {
  ACK_STEP_BYTES,
  MAX_INPUT_CHARS,
  PING_MS,
  type TerminalMessage,
  type ViewerMessage,
} from "@/lib/terminal/protocol";

const SILENCE_MS = 2.5 * PING_MS;
const MAX_RETRY_MS = 2000;
const REFUSED = 4000;
const RESET = "\x1bc";

interface Callbacks {
  /** The screen has been drawn, for the first time or again. */
  onScreen(): void;
  onLost(): void;
}

/** Keeps an xterm in step with a terminal on the server, through any number of sockets. */
export class Connection {
  /** Whether this viewer sets the size and answers a program's queries. */
  driver = false;
  #socket: WebSocket | undefined;
  /** Keys pressed before the first socket opens. Later ones are dropped: they were meant for a screen that is stale. */
  #early: ViewerMessage[] | null = [];
  #failures = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly terminalId: string,
    private readonly xterm: Terminal,
    private readonly callbacks: Callbacks,
  ) {
    this.#connect();
  }

  send(message: ViewerMessage): void {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
    else this.#early?.push(message);
  }

  input(text: string, encoding?: "latin1"): void {
    for (let start = 0; start < text.length; ) {
      let end = start + MAX_INPUT_CHARS;
      if (/[\udc00-\udfff]/.test(text.charAt(end))) end--;
      this.send({ type: "input", data: text.slice(start, end), encoding });
      start = end;
    }
  }

  close(): void {
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = undefined;
  }

  #after(wait: number, action: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, wait);
  }

  #retry = (): void => {
    this.close();
    this.driver = false;
    this.#early = null;
    this.callbacks.onLost();
    this.#after(Math.min(this.#failures++ * 250, MAX_RETRY_MS), () => this.#connect());
  };

  #connect(): void {
    const socket = new WebSocket(socketUrl("/sockets/terminal", { workspaceId, terminalId: this.terminalId }));
    let [drawn, acknowledged, screenFollows] = [0, 0, false];
    const draw = (bytes: Uint8Array, isScreen: boolean): void => {
      this.xterm.write(bytes, () => {
        if (this.#socket !== socket) return;
        if (isScreen) this.callbacks.onScreen();
        drawn += bytes.length;
        if (drawn - acknowledged < ACK_STEP_BYTES) return;
        acknowledged = drawn;
        this.send({ type: "ack", bytes: drawn });
      });
    };
    this.#socket = socket;
    this.#after(SILENCE_MS, this.#retry);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.#failures = 0;
      for (const message of this.#early ?? []) this.send(message);
      this.#early = null;
    };
    socket.onclose = ({ code }) => (code === REFUSED ? this.close() : this.#retry());
    socket.onmessage = ({ data }) => {
      this.#after(SILENCE_MS, this.#retry);
      if (typeof data !== "string") {
        draw(new Uint8Array(data), screenFollows);
        screenFollows = false;
        return;
      }
      const message: TerminalMessage = JSON.parse(data);
      screenFollows = message.type === "screen";
      if (message.type === "ping") return;
      // Written, not called, so that it takes its turn after the output that xterm has yet to parse.
      this.xterm.write(screenFollows ? RESET : "", () => {
        if (this.#socket !== socket) return;
        if (message.type === "role") this.driver = message.driver;
        else this.xterm.resize(message.cols, message.rows);
      });
    };
  }
}
