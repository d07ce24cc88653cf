import { messageOf } from "@/lib/errors";
import { shortDigestOf } from "@/server/digest";
import type { ConnectionOptions, McpConnection } from "./connection";
import type { McpResult, McpState, McpTool } from "./types";

const IDLE_MS = 15 * 60_000;
const RETRY_AFTER_MS = 30_000;
/** The shortest limit among the providers. */
const MAX_TOOL_NAME_CHARS = 64;

type LinkOptions = Omit<ConnectionOptions, "onToolsChanged" | "onLost"> & { onChange(): void; onIdle(): void };

/** One server as one workspace uses it: connected on demand, and again after the connection is lost. */
export class Link {
  #state: McpState["state"] = "idle";
  #error: string | null = null;
  #connection: McpConnection | null = null;
  #opening: Promise<McpConnection> | null = null;
  #failedAt: number | null = null;
  #idleTimer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(readonly options: LinkOptions) {}

  get status(): McpState {
    const tools = (this.#connection?.tools ?? []).map(({ name, description = "" }) => ({ name, description }));
    return { state: this.#state, error: this.#error, tools };
  }

  /** A server that failed to start is tried again in the background, so that it holds up only one message. */
  async tools(names: "prefixed" | "own" = "prefixed"): Promise<McpTool[]> {
    if (this.#failedAt !== null) {
      const error = new Error(this.#error ?? "");
      if (Date.now() - this.#failedAt > RETRY_AFTER_MS) this.#connect().catch(() => {});
      throw error;
    }
    return (await this.#connect()).tools.map(({ name, description = "", inputSchema }) => ({
      name: names === "own" ? name : toolName(this.options.config.name, name),
      description,
      inputSchema,
      call: (input, signal) => this.#call(name, input, signal),
    }));
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#idleTimer);
    await this.#connection?.close();
  }

  async #call(name: string, input: unknown, signal: AbortSignal): Promise<McpResult> {
    const connection = await this.#connect().catch((error) => messageOf(error));
    if (typeof connection !== "string") return connection.call(name, input, signal);
    return {
      text: `The MCP server ${this.options.config.name} is not available. ${connection}`,
      images: [],
      isError: true,
    };
  }

  async #connect(): Promise<McpConnection> {
    if (this.#closed) throw new Error("It was switched off or changed.");
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(this.options.onIdle, IDLE_MS + this.options.timeoutSeconds * 1000).unref();
    this.#opening ??= this.#open();
    return this.#opening;
  }

  async #open(): Promise<McpConnection> {
    this.#set("connecting", this.#failedAt === null ? null : this.#error);
    const { McpConnection } = await import("./connection");
    const connection: McpConnection = new McpConnection({
      ...this.options,
      onToolsChanged: this.options.onChange,
      onLost: (error) => {
        if (this.#connection === connection) this.#drop(error);
        void connection.close();
      },
    });
    this.#connection = connection;
    try {
      if (this.#closed) throw new Error("It was switched off or changed.");
      await connection.open();
    } catch (error) {
      this.#failedAt = Date.now();
      this.#drop(messageOf(error));
      throw error;
    }
    this.#failedAt = null;
    this.#set("connected", null);
    return connection;
  }

  #drop(error: string): void {
    this.#connection = null;
    this.#opening = null;
    this.#set("failed", error);
  }

  #set(state: McpState["state"], error: string | null): void {
    this.#state = state;
    this.#error = error;
    this.options.onChange();
  }
}

/** A name that had to be changed or cut gets a mark of the original, so that two tools never share one. */
function toolName(server: string, tool: string): string {
  const full = `mcp__${server}__${tool}`;
  if (/^[\w-]+$/.test(full) && full.length <= MAX_TOOL_NAME_CHARS && !server.includes("__")) return full;
  const mark = shortDigestOf(`${server}\n${tool}`, 8);
  return `${full.replace(/[^\w-]/g, "_").slice(0, MAX_TOOL_NAME_CHARS - mark.length - 1)}_${mark}`;
}
