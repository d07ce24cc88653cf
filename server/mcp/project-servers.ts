import { createHash } from "node:crypto";
import { z } from "zod";
import { describeIssues, messageOf } from "@/lib/errors";
import type { Runner } from "@/server/runner/types";
import { serverNameSchema, serverUrlSchema } from "./stored-servers";
import type { McpServerConfig } from "./types";

export const PROJECT_FILE = ".mcp.json";
const MAX_FILE_BYTES = 256 * 1024;

const values = z.record(z.string(), z.string()).default({});
const fileSchema = z.object({ mcpServers: z.record(z.string(), z.record(z.string(), z.unknown())) });
export const entrySchema = z.discriminatedUnion(
  "type",
  [
    z.object({
      type: z.literal("stdio"),
      name: serverNameSchema,
      command: z.string().min(1),
      args: z.array(z.string()).default([]),
      env: values,
    }),
    z.object({ type: z.literal("http"), name: serverNameSchema, url: serverUrlSchema, headers: values }),
  ],
  "only stdio and http servers are supported",
);

export function digestOf(config: McpServerConfig): string {
  return createHash("sha256").update(JSON.stringify(config)).digest("hex");
}

function describe(error: unknown): string {
  return error instanceof z.ZodError ? describeIssues(error) : messageOf(error);
}

/** The servers that a repository asks for. One bad entry does not hide the others. */
export async function readProjectServers(runner: Runner): Promise<{ servers: McpServerConfig[]; errors: string[] }> {
  const servers: McpServerConfig[] = [];
  const errors: string[] = [];
  try {
    const stat = await runner.files.stat(PROJECT_FILE);
    if (!stat) return { servers, errors };
    if (stat.size > MAX_FILE_BYTES) throw new Error("It is larger than 256 KB.");
    const { parseConfig } = await import("@/server/store/config-files");
    const text = new TextDecoder().decode(await runner.files.read(PROJECT_FILE));
    const { mcpServers } = parseConfig(PROJECT_FILE, text, fileSchema);
    for (const [name, entry] of Object.entries(mcpServers)) {
      const { data, error } = entrySchema.safeParse({ type: entry.url ? "http" : "stdio", ...entry, name });
      if (data) servers.push(data);
      else errors.push(`${PROJECT_FILE}, server ${name}: ${describe(error)}`);
    }
  } catch (error) {
    errors.push(`${PROJECT_FILE} cannot be read. ${describe(error)}`);
  }
  return { servers, errors };
}
