import { z } from "zod";
import { sliceWhole } from "@/lib/text/clip";
import { defineTool, folderSchema, permitRead } from "./define";
import type { ToolContext } from "./types";

const MAX_ENTRIES = 1_000;
const MAX_MATCHES = 200;
const MATCH_CHARS = 300;

function listing(lines: string[], none: string): string {
  const more = lines.length > MAX_ENTRIES ? [`[${lines.length - MAX_ENTRIES} more. Narrow the search.]`] : [];
  return [...lines.slice(0, MAX_ENTRIES), ...more].join("\n") || none;
}

export const listFiles = defineTool({
  name: "list_files",
  description: "List what is directly inside a folder, ignored files included. Folders end in a slash.",
  kind: "search",
  parallel: true,
  input: z.object({ path: folderSchema }),
  title: ({ path }) => (path === "." || path === "" ? "List files" : `List ${path}`),
  async run(input, context) {
    const entries = await context.runner.files.list(await permitRead(context, input.path || "."));
    return listing(
      entries.map(({ name, kind }) => (kind === "folder" ? `${name}/` : name)).sort(),
      "(The folder is empty.)",
    );
  },
});

export const glob = defineTool({
  name: "glob",
  description:
    "Find files by name, such as src/**/*.test.ts. A pattern without a slash matches at any depth. " +
    "Files that ignore rules hide are left out.",
  kind: "search",
  parallel: true,
  input: z.object({ pattern: z.string().min(1), path: folderSchema }),
  title: ({ pattern }) => `Find ${pattern}`,
  async run(input, context) {
    const folder = await permitRead(context, input.path || ".");
    return listing(await context.runner.listFiles({ folder, glob: input.pattern }), "No file matches.");
  },
});

export const grep = defineTool({
  name: "grep",
  description:
    "Search the text of files with a regular expression (ripgrep's syntax, one line at a time). " +
    "Gives path:line: text. Files that ignore rules hide are left out, and so is a secret file unless it is the path.",
  kind: "search",
  parallel: true,
  input: z.object({
    pattern: z.string().min(1),
    path: z.string().default(".").describe("A folder or a file"),
    include: z.string().optional().describe("Only files that match this glob, such as *.ts"),
    literal: z.boolean().default(false).describe("Take the pattern as plain text"),
    ignore_case: z.boolean().default(false),
  }),
  title: ({ pattern }) => `Search for ${pattern}`,
  async run(input, context) {
    const query = {
      pattern: input.pattern,
      regex: !input.literal,
      caseSensitive: !input.ignore_case,
      folder: await permitRead(context, input.path || "."),
      include: input.include ? [input.include] : undefined,
      limit: MAX_MATCHES + 1,
    };
    const matches = [];
    for await (const batch of context.runner.search(query, context.signal)) matches.push(...batch);
    const others = new Set(matches.map(({ path }) => path).filter((path) => path !== query.folder));
    const closed = await notFreeToRead(context, [...others]);
    const lines = matches
      .filter(({ path }) => !closed.includes(path))
      .slice(0, MAX_MATCHES)
      .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
      .map(({ path, line, text, ranges }) => {
        const start = text.length > MATCH_CHARS ? Math.max(0, (ranges[0]?.[0] ?? 0) - MATCH_CHARS / 3) : 0;
        return `${path}:${line}: ${sliceWhole(text, start, start + MATCH_CHARS)}`;
      });
    if (matches.length > MAX_MATCHES) lines.push("[There are more matches. Narrow the search.]");
    return lines.join("\n") || "Nothing matches.";
  },
});

/** Leave to search a folder is not leave to read the files in it that the guard asks about or denies. */
async function notFreeToRead({ policy, workspaceId }: ToolContext, paths: string[]): Promise<string[]> {
  const areFree = async (some: string[]): Promise<boolean> =>
    (await policy.judge(workspaceId, "ask", { type: "read", paths: some.map((path) => `./${path}`) })).decision ===
    "allow";
  if (await areFree(paths)) return [];
  const free = await Promise.all(paths.map((path) => areFree([path])));
  return paths.filter((_, at) => !free[at]);
}
