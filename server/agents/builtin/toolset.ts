import { abortable } from "@/lib/waiting";
import type { Mcp } from "@/server/mcp/types";
import type { StartOptions } from "../types";
import { fromMcp } from "./tools/mcp";
import type { ToolRegistry } from "./tools/registry";
import type { Tool } from "./tools/types";

const SLOW_MCP_MS = 500;

/** The tools of one agent: those of the registry and of MCP servers that its setup allows, and the session's own. */
export class Toolset {
  readonly #reportedFailures = new Set<string>();
  /** A turn that begins right after `warm` joins its attempt. */
  #connecting: ReturnType<Mcp["tools"]> | null = null;

  constructor(
    private readonly mcp: Mcp,
    private readonly registry: ToolRegistry,
    private readonly options: StartOptions,
  ) {}

  /** Starts the MCP servers without waiting for them. A failure shows when `list` asks again. */
  async warm(): Promise<void> {
    this.#connect().catch(() => {});
    await this.registry.list();
  }

  async list(signal: AbortSignal): Promise<Tool[]> {
    const { tools, disallowedTools = [], sessionTools } = this.options.setup;
    const general = [...(await this.registry.list()), ...(await this.#mcpTools(signal))];
    const allowed = general.filter(({ name }) => (tools?.includes(name) ?? true) && !disallowedTools.includes(name));
    const own = (sessionTools?.tools ?? []).map((tool) => fromMcp(tool, { asks: false }));
    return [...allowed.filter(({ name }) => !own.some((tool) => tool.name === name)), ...own];
  }

  async #connect(): ReturnType<Mcp["tools"]> {
    const { workspaceId, setup } = this.options;
    const wantsNone = setup.tools?.every((name) => !name.startsWith("mcp__"));
    if (wantsNone) return { tools: [], failures: [] };
    this.#connecting ??= this.mcp.tools(workspaceId, setup.mcpServers).finally(() => {
      this.#connecting = null;
    });
    return this.#connecting;
  }

  async #mcpTools(signal: AbortSignal): Promise<Tool[]> {
    const { host } = this.options;
    let isSlow = false;
    const timer = setTimeout(() => {
      isSlow = true;
      host.emit({ type: "progress", text: "Waiting for MCP servers…" });
    }, SLOW_MCP_MS);
    const { tools, failures } = await abortable(this.#connect(), signal).finally(() => clearTimeout(timer));
    if (isSlow) host.emit({ type: "progress", text: null });
    for (const { server, error } of failures.filter((failure) => !this.#reportedFailures.has(failure.server))) {
      this.#reportedFailures.add(server);
      host.emit({ type: "notice", level: "warning", text: `The MCP server ${server} is not available: ${error}` });
    }
    return tools.map((tool) => fromMcp(tool, { asks: true }));
  }
}
