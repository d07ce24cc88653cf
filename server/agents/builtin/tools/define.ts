import type { JSONSchema7 } from "@ai-sdk/provider";
import { z } from "zod";
import { AppError } from "@/lib/errors";
import type { PreparedCall, Tool, ToolContext } from "./types";

interface Definition<Input> extends Omit<Tool, "inputSchema" | "prepare" | "waits"> {
  input: z.ZodType<Input>;
  title(input: Input): string;
  waits?(input: Input): boolean;
  run(input: Input, context: ToolContext): ReturnType<PreparedCall["run"]>;
}

/** Makes a tool whose arguments are described and checked by one schema. */
export function defineTool<Input>({ input: schema, title, run, waits, ...tool }: Definition<Input>): Tool {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(schema, {
    io: "input",
    // The bound that every integer gets says nothing to a model.
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  const parse = (given: unknown) => schema.safeParse(withoutNulls(given));
  return {
    ...tool,
    inputSchema: inputSchema as JSONSchema7,
    waits(given) {
      const { success, data } = parse(given);
      return success && (waits?.(data) ?? false);
    },
    prepare(given) {
      const { success, data, error } = parse(given);
      if (!success) throw new AppError("bad_request", `Invalid arguments for ${tool.name}:\n${z.prettifyError(error)}`);
      return { title: title(data), run: (context) => run(data, context) };
    },
  };
}

/** Some models fill every optional argument with null. */
function withoutNulls(input: unknown): unknown {
  if (typeof input !== "object" || input === null) return input;
  return Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null));
}

export const pathSchema = z.string().min(1).describe("Relative to the working folder");
export const folderSchema = z.string().default(".").describe("A folder, relative to the working folder");

/** Asks to read a path, and resolves to its form within the workspace. */
export async function permitRead(context: ToolContext, path: string): Promise<string> {
  const resolved = await context.runner.files.resolve(path);
  await context.permit({ type: "read", paths: [path] });
  return resolved;
}
