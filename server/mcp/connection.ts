import {
  type CallToolResult,
  Client,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Tool,
} from "@modelcontextprotocol/client";
import { messageOf } from "@/lib/errors";
import type { Place } from "./apart";
import { RunnerTransport } from "./runner-transport";
import type { McpResult, McpServerConfig } from "./types";

const MAX_START_SECONDS = 30;
const MAX_TOOLS = 500;
const MAX_ERROR_CHARS = 2500;

export interface ConnectionOptions {
  config: McpServerConfig;
  timeoutSeconds: number;
  /** Asked once for each connection. */
  place(): Promise<Place>;
  version: string;
  onToolsChanged(): void;
  /** It ended by itself, after it had connected. */
  onLost(error: string): void;
}

/** One session with one server. The errors it gives never repeat the server's secrets. */
export class McpConnection {
  tools: Tool[] = [];
  readonly #client: Client;
  readonly #closed = new AbortController();
  #stdio: RunnerTransport | undefined;
  #place: Promise<Place> | undefined;

  constructor(private readonly options: ConnectionOptions) {
    this.#client = new Client({ name: "wheelhouse", version: options.version });
  }

  async open(): Promise<void> {
    const { config, place, timeoutSeconds, onLost, onToolsChanged } = this.options;
    const seconds = Math.min(timeoutSeconds, MAX_START_SECONDS);
    const limits = { timeout: seconds * 1000, signal: this.#closed.signal };
    try {
      this.#place ??= place();
      const { runner } = await this.#place;
      if (config.type === "stdio") {
        this.#stdio = new RunnerTransport(
          await runner.spawn({ command: config.command, args: config.args, env: config.env }),
        );
        this.#closed.signal.throwIfAborted();
        await this.#client.connect(this.#stdio, limits);
      } else {
        // A redirect would carry the headers to an address that nobody configured.
        const requestInit = { headers: config.headers, redirect: "error" } as const;
        await this.#client.connect(
          new StreamableHTTPClientTransport(new URL(config.url), { requestInit, fetch: runner.fetch }),
          limits,
        );
      }
      await this.#listTools(limits.timeout);
    } catch (error) {
      const reason = this.#explain(error, seconds);
      await this.close();
      throw new Error(reason);
    }
    this.#client.setNotificationHandler("notifications/tools/list_changed", () =>
      this.#listTools(limits.timeout).then(onToolsChanged, () => {}),
    );
    this.#client.onclose = () => {
      if (!this.#closed.signal.aborted) onLost(this.#explain("It closed the connection.", seconds));
    };
  }

  /** Only a stop rejects. Any other failure is a result for the model to read. */
  async call(name: string, input: unknown, signal: AbortSignal): Promise<McpResult> {
    const { config, timeoutSeconds, onLost } = this.options;
    try {
      const params = { name, arguments: (input ?? {}) as Record<string, unknown> };
      return toResult(await this.#client.callTool(params, { signal, timeout: timeoutSeconds * 1000 }));
    } catch (error) {
      signal.throwIfAborted();
      const reason = this.#explain(error, timeoutSeconds);
      // A server that hangs, or has forgotten our session, gets a new connection for the next call.
      if (isTimeout(error) || error instanceof SdkHttpError || error instanceof TypeError) onLost(reason);
      return { text: `The MCP server ${config.name} failed. ${reason}`, images: [], isError: true };
    }
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.allSettled([this.#client.close(), this.#stdio?.close()]);
    await this.#place?.then((place) => place.close()).catch(() => {});
  }

  async #listTools(timeout: number): Promise<void> {
    if (!this.#client.getServerCapabilities()?.tools) return;
    const { tools } = await this.#client.listTools(undefined, { timeout, signal: this.#closed.signal });
    this.tools = tools.toSorted((a, b) => (a.name < b.name ? -1 : 1)).slice(0, MAX_TOOLS);
  }

  #explain(error: unknown, seconds: number): string {
    const { config } = this.options;
    const cause = error instanceof TypeError && error.cause ? ` (${messageOf(error.cause)})` : "";
    const status = error instanceof SdkHttpError ? `HTTP ${error.status}. ` : "";
    let text =
      this.#stdio?.fault ??
      (isTimeout(error) ? `It did not answer within ${seconds} seconds.` : status + messageOf(error) + cause);
    for (const value of Object.values(config.type === "stdio" ? config.env : config.headers)) {
      const secret = value.replace(/^(Bearer|Basic) /i, "");
      if (secret.length >= 6) text = text.replaceAll(secret, "[hidden]");
    }
    return text.slice(0, MAX_ERROR_CHARS);
  }
}

function isTimeout(error: unknown): boolean {
  return error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
}

function toResult({ content, structuredContent, isError }: CallToolResult): McpResult {
  const texts: string[] = [];
  const images: McpResult["images"] = [];
  for (const block of content) {
    if (block.type === "text") texts.push(block.text);
    else if (block.type === "image") images.push({ mime: block.mimeType, bytes: Buffer.from(block.data, "base64") });
    else if (block.type === "resource_link") texts.push(`${block.name}: ${block.uri}`);
    else if (block.type === "resource" && "text" in block.resource) texts.push(block.resource.text);
    else texts.push(`[${block.type} content that cannot be shown]`);
  }
  if (texts.length === 0 && structuredContent !== undefined) texts.push(JSON.stringify(structuredContent));
  return { text: texts.join("\n"), images, isError: isError === true };
}
