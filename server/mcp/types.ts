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

export interface Mcp {
  /** The enabled servers, as hosted agents are given them. */
  servers(workspaceId: string): Promise<McpServerConfig[]>;
  /** Connects on demand, to `servers` or else the enabled ones. The order of the tools is stable. */
  tools(
    workspaceId: string,
    servers?: McpServerConfig[],
  ): Promise<{ tools: McpTool[]; failures: { server: string; error: string }[] }>;
}
