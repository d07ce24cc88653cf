import type { McpServerConfig } from "@/server/mcp/types";
import type { Action } from "@/server/policy/types";
import type { Call } from "./tool-calls";

export function quote(word: unknown): string {
  const text = String(word);
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

function firstString(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === "string" && value !== "");
}

/** `mcp__server__tool`, as the guard knows it, for agents that join the two in another way. */
function toolName({ name, title }: Call, servers: McpServerConfig[]): string {
  const given = name ?? title;
  const server = servers.findLast((candidate) => given.startsWith(`${candidate.name}_`));
  return server ? `mcp__${server.name}__${given.slice(server.name.length + 1)}` : given;
}

/** A search of files' text, as the command that does the same, so that the guard sees which files it would print from. */
export function searchAction(search: { pattern: string; path?: string; glob?: string; ignoredToo?: boolean }): Action {
  const { pattern, path = ".", glob, ignoredToo } = search;
  // Some agents split a list of globs, and some do not.
  const globs = [...new Set(glob ? [glob, ...glob.split(/[\s,]+(?![^{]*})/)] : [])].flatMap((one) => ["-g", one]);
  const words = ["rg", ignoredToo ? "-uu" : "--hidden", ...globs, "-e", pattern, "--", path];
  return { type: "execute", command: words.map(quote).join(" ") };
}

/** What the guard is asked. */
export function actionOf(call: Call, servers: McpServerConfig[]): Action {
  const { input } = call;
  const diffPaths = call.content.flatMap((item) => (item.type === "diff" ? item.path : []));
  const named = firstString(input.file_path, input.filePath, input.notebook_path, input.path);
  const paths = [...new Set([...call.paths, ...diffPaths, ...(named ? [named] : [])])];
  const command = Array.isArray(input.command) ? input.command.map(quote).join(" ") : firstString(input.command);

  if (call.kind === "execute") {
    // A title that only describes the command is no known program, so a person is asked.
    return {
      type: "execute",
      command: command ?? call.title,
      cwd: firstString(input.workdir, input.directory, input.cwd),
    };
  }
  if (["edit", "delete", "move"].includes(call.kind) && paths.length > 0) return { type: "edit", paths };
  if (call.kind === "search" && typeof input.pattern === "string") {
    return searchAction({ pattern: input.pattern, path: named, glob: firstString(input.glob, input.include) });
  }
  if (["read", "search"].includes(call.kind) && paths.length > 0) return { type: "read", paths };
  if (call.kind === "fetch") return { type: "fetch", url: firstString(input.url) ?? call.title };
  return { type: "tool", name: toolName(call, servers), input };
}

/** Only the root is cut off: resolving a `..` here would hide from the guard a symlink that it passes through. */
export function withShortPaths(root: string, action: Action): Action {
  if (!("paths" in action)) return action;
  const shorten = (path: string): string => {
    const rest = path.slice(root.length + 1);
    return path.startsWith(`${root}/`) && /^[^/~]/.test(rest) ? rest : path;
  };
  return { ...action, paths: action.paths.map(shorten) };
}
