import { z } from "zod";
import { AppError, describeIssues, messageOf } from "@/lib/errors";
import type { SessionHead } from "@/lib/session/types";
import type { AgentHost, AgentSetup } from "@/server/agents/types";
import { digestOf, newToken } from "@/server/digest";
import { bearerToken } from "@/server/incoming";
import { localUrl } from "@/server/local-url";
import type { McpResult, McpServerConfig, McpTool } from "@/server/mcp/types";
import type { Deps } from "@/server/services";

/** Where hosted agents reach the tools, below the server's base path. */
export const SESSION_TOOLS_PATH = "api/session-tools/mcp";

/** A tool of Wheelhouse's own, which every backend can be given. */
export interface SessionTool<Input = never> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** It is switched on for single sessions, and never by an agent type's `tools`. */
  grantedOnly?: boolean;
  /** It acts beyond Wheelhouse, so each call passes the guard. Others run without asking. */
  asks?: boolean;
  /** Throws an `AppError` to give the model an error. */
  run(input: Input, context: { session: SessionHead; signal: AbortSignal }): Promise<string>;
}

export interface BoundSession extends Pick<AgentHost, "requestPermission"> {
  head(): SessionHead;
}

export interface SessionTools {
  /** Returns how to take it away again, also from agents that have it. */
  register<Input>(tool: SessionTool<Input>): () => void;
  list(): Pick<SessionTool<unknown>, "name" | "description" | "input" | "grantedOnly">[];
  /** The named tools, bound to one session's agent until `released` fires. Undefined if there are none. */
  bind(session: BoundSession, names: string[], released: AbortSignal): AgentSetup["sessionTools"];
  /** An MCP server at our address that has these tools, until `released` fires. */
  offer(name: string, tools: () => Promise<McpTool[]>, released: AbortSignal): McpServerConfig;
  /** Answers a hosted agent's MCP request. Its bearer token comes from `offer`, and is good for nothing else. */
  serve(request: Request): Promise<Response>;
}

export function createSessionTools({ config, log }: Deps<"config" | "log">): SessionTools {
  const registry = new Map<string, SessionTool<unknown>>();
  /** Converting them for each session would be the largest cost of starting one. */
  const schemas = new WeakMap<SessionTool<unknown>, z.core.JSONSchema.JSONSchema>();
  /** By the token's digest, so that looking one up tells nothing about the others. */
  const grants = new Map<string, () => Promise<McpTool[]>>();

  const offer: SessionTools["offer"] = (name, tools, released) => {
    const token = newToken();
    if (!released.aborted) grants.set(digestOf(token), tools);
    released.addEventListener("abort", () => grants.delete(digestOf(token)), { once: true });
    const headers = { Authorization: `Bearer ${token}` };
    return { type: "http", name, url: localUrl(config) + SESSION_TOOLS_PATH, headers };
  };

  function bindOne(tool: SessionTool<unknown>, session: BoundSession, released: AbortSignal): McpTool {
    const { $schema: _dialect, ...inputSchema } = schemas.get(tool) ?? z.toJSONSchema(tool.input, { io: "input" });
    schemas.set(tool, inputSchema);
    const result = (text: string, isError: boolean): McpResult => ({ text, isError, images: [] });
    return {
      name: tool.name,
      description: tool.description,
      inputSchema,
      async call(input, stop) {
        const parsed = tool.input.safeParse(input ?? {});
        if (!parsed.success) return result(describeIssues(parsed.error), true);
        const signal = AbortSignal.any([stop, released]);
        try {
          signal.throwIfAborted();
          if (registry.get(tool.name) !== tool) return result(`${tool.name} has been switched off.`, true);
          const action = { type: "tool" as const, name: tool.name, input: parsed.data };
          const permission =
            tool.asks && (await session.requestPermission({ toolCallId: null, title: tool.name, action }));
          if (permission && !permission.allowed) return result(permission.reason, true);
          return result(await tool.run(parsed.data, { session: session.head(), signal }), false);
        } catch (error) {
          if (!(error instanceof AppError || signal.aborted)) log.error({ err: error }, `${tool.name} failed`);
          return result(messageOf(error), true);
        }
      },
    };
  }

  return {
    offer,
    list: () => [...registry.values()],

    register(tool) {
      if (registry.has(tool.name)) throw new AppError("conflict", `There is already a tool named ${tool.name}.`);
      registry.set(tool.name, tool);
      return () => void registry.delete(tool.name);
    },

    bind(session, names, released) {
      const tools = [...registry.values()]
        .filter(({ name }) => names.includes(name))
        .map((tool) => bindOne(tool, session, released));
      if (tools.length === 0 || released.aborted) return undefined;
      return { tools, server: offer("wheelhouse", async () => tools, released) };
    },

    async serve(request) {
      const tools = grants.get(digestOf(bearerToken(request.headers.get("authorization")) ?? ""));
      if (!tools) throw new AppError("unauthorized", "This needs the token of an agent that is still running.");
      return (await import("./mcp")).serveTools(tools, config.version, request);
    },
  };
}
