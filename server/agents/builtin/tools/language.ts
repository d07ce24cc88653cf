import { z } from "zod";
import { AppError } from "@/lib/errors";
import type { SourcePosition } from "@/server/languages/types";
import { describeProblems } from "../problems";
import { defineTool, pathSchema, permitRead } from "./define";
import type { Tool } from "./types";

const MAX_PROBLEMS = 100;
const MAX_PLACES = 200;

export const diagnostics = defineTool({
  name: "diagnostics",
  description:
    "Get the language server's errors and warnings for a file. Without a path, list those known for the files " +
    "checked so far. Your own edits report theirs without this.",
  kind: "read",
  parallel: true,
  input: z.object({ path: z.string().optional() }),
  title: ({ path }) => (path ? `Check ${path}` : "List problems"),
  async run(input, context) {
    const { languages, workspaceId } = context;
    const path = await permitRead(context, input.path || ".");
    const problems = path ? await languages.check(workspaceId, path) : languages.problems(workspaceId);
    return describeProblems(problems, MAX_PROBLEMS) || "No problems are reported, or no language server covers this.";
  },
});

function lookUp(name: "definition" | "references", description: string): Tool {
  return defineTool({
    name,
    description,
    kind: "search",
    parallel: true,
    input: z.object({
      path: pathSchema,
      line: z.number().int().min(1).describe("A line on which the symbol appears"),
      symbol: z.string().min(1).describe("Its name, as written on that line"),
    }),
    title: ({ symbol }) => `Find the ${name} of ${symbol}`,
    async run({ line, symbol, ...input }, context) {
      const path = await permitRead(context, input.path);
      const text = (await context.documents.readText(context.workspaceId, path)).split("\n")[line - 1] ?? "";
      const column = columnOf(symbol, text);
      if (column === null) throw new AppError("bad_request", `${symbol} is not on line ${line} of ${path}.`);
      const places = await context.languages[name](context.workspaceId, { path, line, column });
      context.show({ locations: places.slice(0, MAX_PLACES) });
      return describePlaces(places);
    },
  });
}

/** Models cannot count columns, so they name the symbol. In `a.b` the last name is the one meant. */
function columnOf(symbol: string, line: string): number | null {
  const name = symbol.split(/\.|::|->/).at(-1) || symbol;
  const word = [...line.matchAll(/[\p{L}\p{N}_$]+/gu)].find(([text]) => text === name);
  const at = word?.index ?? line.indexOf(name);
  return at < 0 ? null : at + 1;
}

function describePlaces(places: SourcePosition[]): string {
  const lines = places.slice(0, MAX_PLACES).map(({ path, line, column }) => `${path}:${line}:${column}`);
  if (places.length > MAX_PLACES) lines.push(`… and ${places.length - MAX_PLACES} more`);
  return lines.join("\n") || "Nothing was found, or no language server covers this file. Try grep.";
}

export const definition = lookUp("definition", "Find where a symbol is defined, using the language server.");
export const references = lookUp("references", "Find every use of a symbol, using the language server.");
