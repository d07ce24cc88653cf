import { stripVTControlCharacters } from "node:util";
import type { AnyMessage, ClientApp, ClientConnection, ClientContext } from "@agentclientprotocol/sdk/unstable";
import type { Logger } from "pino";
import { AgentError, messageOf } from "@/lib/errors";
import { within } from "@/lib/waiting";
import type { Exit, Process } from "@/server/runner/types";
import { readFrames, writeFrames } from "./frames";

const KEPT_ERROR_CHARS = 4000;
const SHOWN_ERROR_LINES = 6;
/** How long the exit and the end of the output may lie apart. A child can hold the pipes open for ever. */
const LAST_WORDS_MS = 300;

/** An agent's process and the ACP connection over its standard streams. */
export class AgentProcess {
  readonly #connection: ClientConnection;
  readonly #errorsRead: Promise<void>;
  #errors = "";
  #exit: Exit | null = null;

  constructor(
    private readonly name: string,
    private readonly child: Process,
    client: ClientApp,
    log: Logger,
  ) {
    const skip = (line: string): void => log.info({ line: line.slice(0, 200) }, "Skipped agent output that is not ACP");
    this.#connection = client.connect({
      readable: child.stdout.pipeThrough(readFrames<AnyMessage>(skip)),
      writable: writeFrames(child.stdin),
    });
    this.#errorsRead = this.#readErrors().catch(() => {});
    void child.exited.then(async (exit) => {
      this.#exit = exit;
      await within(LAST_WORDS_MS, this.#connection.closed);
      await this.close();
    });
  }

  get alive(): boolean {
    return this.#exit === null && !this.#connection.signal.aborted;
  }

  /** Runs requests. If the process goes away under them, the failure says how. */
  async call<T>(requests: (agent: ClientContext) => Promise<T>): Promise<T> {
    try {
      return await requests(this.#connection.agent);
    } catch (error) {
      if (!this.#connection.signal.aborted || error instanceof AgentError) throw error;
      await within(LAST_WORDS_MS, Promise.all([this.child.exited, this.#errorsRead]));
      const crash = this.#crash(error);
      await this.close();
      throw crash;
    }
  }

  async close(): Promise<void> {
    this.#connection.close();
    await this.child.kill();
  }

  async #readErrors(): Promise<void> {
    const decoder = new TextDecoder();
    for await (const bytes of this.child.stderr) {
      this.#errors = (this.#errors + decoder.decode(bytes, { stream: true })).slice(-KEPT_ERROR_CHARS);
    }
  }

  #crash(error: unknown): AgentError {
    const how = this.#exit
      ? `${this.name} stopped unexpectedly (${this.#exit.signal ?? `exit code ${this.#exit.code}`}).`
      : `The connection to ${this.name} broke: ${messageOf(error)}`;
    const lastWords = stripVTControlCharacters(this.#errors)
      .split("\n")
      .filter((line) => line.trim() && !/^\s+at /.test(line))
      .slice(-SHOWN_ERROR_LINES);
    return new AgentError({
      kind: "crashed",
      message: [how, ...lastWords].join("\n"),
      advice: "Send the message again to restart it. If it keeps stopping, check its command in Settings → Agents.",
    });
  }
}
