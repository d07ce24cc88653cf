import type { ServerInput } from "./stored-servers";

export type McpServerConfig =
  | { type: "stdio"; name: string; command: string; args: string[]; env: Record<string, string> }
  | { type: "http"; name: string; url: string; headers: Record<string, string> };

export interface McpTool {
  /** `mcp__<server>__<tool>`, valid as a tool name for every provider. */
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
  call(input: unknown, signal: AbortSignal): Promise<McpResult>;
}

export interface McpResult {
  text: string;
  images: { mime: string; bytes: Uint8Array }[];
  isError: boolean;
}

export interface McpState {
  state: "idle" | "connecting" | "connected" | "failed";
  error: string | null;
  tools: { name: string; description: string }[];
}

export interface McpOverview {
  /** The values of variables and headers stay on the server. */
  configured: (Omit<ServerInput, "secrets"> & McpState & { secretNames: string[] })[];
  /** Added by plugins. A configured server of the same name wins, and the other is then left out. */
  added: (McpState & { name: string; plugin: string })[];
  /** What the workspace's `.mcp.json` offers. `digest` names the exact entry that a person consents to. */
  offered: (McpState & { config: McpServerConfig; digest: string; enabled: boolean; shadowed: boolean })[];
  /** What is wrong with that file, or with entries of it. */
  offerErrors: string[];
}

export interface Mcp {
  /** The enabled servers, with their secrets. */
  servers(workspaceId: string): Promise<McpServerConfig[]>;
  /** What a hosted agent is given: the server itself, or until `released` a relay to it that holds no secret of its. */
  forAgent(workspaceId: string, server: McpServerConfig, released: AbortSignal): McpServerConfig;
  /** Connects on demand, to `servers` or else the enabled ones. The order of the tools is stable. */
  tools(
    workspaceId: string,
    servers?: McpServerConfig[],
  ): Promise<{ tools: McpTool[]; failures: { server: string; error: string }[] }>;
  overview(workspaceId: string): Promise<McpOverview>;
  onChange(listener: () => void): () => void;
  /** Adds a plugin's server to every workspace. Returns how to take it away. */
  register(plugin: string, server: McpServerConfig): () => void;
  save(server: ServerInput, options: { isNew: boolean }): Promise<void>;
  remove(name: string): Promise<void>;
  consent(workspaceId: string, offer: { name: string; digest: string; enabled: boolean }): Promise<void>;
  /** Connects afresh. The outcome shows in the overview. */
  reconnect(workspaceId: string, name: string): Promise<void>;
}
