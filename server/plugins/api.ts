import type { z } from "zod";
import type { McpServerConfig } from "@/server/mcp/types";
import type { StackDetector } from "@/server/policy/stacks";
import type { Validator } from "@/server/policy/validators/types";
import type { ProviderKind } from "@/server/providers/types";

/** A plugin is a module whose default export is this function. */
export type Plugin = (api: PluginApi) => void | Promise<void>;

export interface PluginSession {
  id: string;
  workspaceId: string;
}

export interface PluginTool<Input> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** It changes nothing, so it runs without asking. Any other tool passes the guard, as an MCP tool does. */
  readOnly?: boolean;
  run(input: Input, context: { session: PluginSession; signal: AbortSignal }): string | Promise<string>;
}

export interface CompletedTask {
  /** The same each time this completion is delivered. */
  id: string;
  session: PluginSession;
  status: "success" | "failure";
  summary: string;
}

/** All that a plugin can use. Whatever it adds is taken away again when it is switched off. */
export interface PluginApi {
  readonly z: typeof z;
  /** What an admin entered for this plugin. */
  readonly settings: Readonly<Record<string, string>>;
  /** Throw this for a failure that is not the plugin's own, such as a service that is down. Any other error disables it. */
  readonly ExpectedError: new (
    message: string,
  ) => Error;
  /** Small JSON values that outlast a restart. */
  readonly storage: { get<T>(key: string): Promise<T | undefined>; set(key: string, value: unknown): Promise<void> };

  addTool<Input>(tool: PluginTool<Input>): void;
  addProvider(kind: ProviderKind): void;
  addValidator(validator: Validator): void;
  addStack(detector: StackDetector): void;
  /** Every backend gets it, in every workspace. Put secrets in `env` or `headers`, not in arguments or the address. */
  addMcpServer(server: McpServerConfig): void;
  addEpisodeType(type: string): void;
  /** Markdown that an agent gets, unseen, with the first message of a session. `options` is this plugin's, if the agent type has any. */
  addPromptSection(
    render: (opening: {
      session: PluginSession;
      message: string;
      options: unknown;
    }) => string | null | Promise<string | null>,
  ): void;
  /** Checks the value under this plugin's name in an agent type's `extension_options`. */
  setOptionsSchema(schema: z.ZodType): void;
  /** Runs when a turn ends in which an agent reported its task done. It runs at least once, also across a kill. */
  onTaskCompleted(hook: (task: CompletedTask) => void | Promise<void>): void;
  remember(
    workspaceId: string,
    episode: { type: string; content: string; source?: string; group_id?: string },
  ): Promise<void>;
}
