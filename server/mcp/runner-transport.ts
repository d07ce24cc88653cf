import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { lastWords } from "@/server/last-words";
import type { Process } from "@/server/runner/types";

const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;

/** The stdio transport, over a process that the runner started. */
export class RunnerTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the connection ended, unless we ended it. */
  fault: string | null = null;
  readonly #writer: WritableStreamDefaultWriter<Uint8Array>;
  #closing = false;

  constructor(private readonly process: Process) {
    this.#writer = process.stdin.getWriter();
  }

  async start(): Promise<void> {
    void this.#read().catch(() => {
      this.fault = "It sent a message larger than 32 MB.";
      return this.close();
    });
    void lastWords(this.process).then((words) => {
      if (!this.#closing) this.fault = words;
      this.onclose?.();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    // A broken pipe means that the process is ending, and its last words explain more.
    await this.#writer.write(Buffer.from(serializeMessage(message))).catch(() => {});
  }

  async close(): Promise<void> {
    this.#closing = true;
    await this.process.kill();
  }

  async #read(): Promise<void> {
    const buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_BYTES });
    for await (const chunk of this.process.stdout) {
      buffer.append(Buffer.from(chunk));
      for (let more = true; more; ) {
        try {
          const message = buffer.readMessage();
          if (message) this.onmessage?.(message);
          else more = false;
        } catch (error) {
          this.onerror?.(error as Error);
        }
      }
    }
  }
}
