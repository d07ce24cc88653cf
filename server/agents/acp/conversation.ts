import type { Logger } from "pino";
import type { ModelChoice } from "@/lib/session/types";
import type { AgentHost, AgentSetup } from "@/server/agents/types";
import type { Documents } from "@/server/documents/types";
import type { McpServerConfig } from "@/server/mcp/types";
import type { Runner, SpawnOptions } from "@/server/runner/types";
import type { AgentAccount } from "@/server/usage/types";
import type { Culprit } from "./failures";
import type { UploadCopies } from "./upload-copies";

/** Everything that one agent process is started with and works against. */
export interface Conversation extends Culprit {
  workspaceId: string;
  root: string;
  runner: Runner;
  documents: Documents;
  uploadCopies: UploadCopies;
  host: AgentHost;
  account: AgentAccount;
  log: Logger;
  setup: AgentSetup;
  mcpServers: McpServerConfig[];
  spawn: SpawnOptions;
  sessionMeta: Record<string, unknown> | undefined;
  /** The system prompt that the launch did not apply. */
  systemPrompt: AgentSetup["systemPrompt"];
  /** Shown with a new conversation's first turn. */
  notices: string[];
  rememberModels(models: ModelChoice[]): void;
}
