import { z } from "zod";
import { AppError } from "@/lib/errors";
import { abortable } from "@/lib/waiting";
import { normalizeText } from "@/server/documents/codec";
import { describeProblems } from "../problems";
import { defineTool, pathSchema } from "./define";
import { isUnchangedAround, replaceText } from "./replace-text";
import type { ToolContext } from "./types";

export const writeFile = defineTool({
  name: "write_file",
  description:
    "Create a file, or replace all of one that you have read. Missing folders are created. To change part of a file, use edit_file.",
  kind: "edit",
  input: z.object({ path: pathSchema, content: z.string() }),
  title: ({ path }) => `Write ${path}`,
  async run(input, context) {
    const path = await context.runner.files.resolve(input.path);
    const oldText = (await context.runner.files.stat(path))
      ? await context.documents.readText(context.workspaceId, path)
      : null;
    if (oldText && !context.hasSeen(path)) {
      throw new AppError("conflict", `${path} exists, and you have not read it. Read it first, or use another name.`);
    }
    if (oldText !== null && context.believed(path, oldText) !== oldText) throw staleRead(path);
    // An existing file keeps its own line endings and BOM. A new one is written as given.
    const newText = oldText === null ? input.content : normalizeText(input.content);
    return commit(context, input.path, { path, oldText, newText }, normalizeText(newText));
  },
});

export const editFile = defineTool({
  name: "edit_file",
  description:
    "Replace text in a file. old_string must match exactly, indentation included, and in one place only: include " +
    "neighbouring lines to make it unique. Read the file first. The edit is refused if those lines have changed since.",
  kind: "edit",
  input: z.object({
    path: pathSchema,
    old_string: z.string().min(1, "must not be empty. Use write_file to create a file."),
    new_string: z.string(),
    replace_all: z.boolean().default(false).describe("Replace every match"),
  }),
  title: ({ path }) => `Edit ${path}`,
  async run(input, context) {
    const path = await context.runner.files.resolve(input.path);
    // Whether a text matches tells something about the file, so it takes the right to read.
    await context.permit({ type: "read", paths: [input.path] });
    const oldText = await context.documents.readText(context.workspaceId, path);
    const [from, to] = [normalizeText(input.old_string), normalizeText(input.new_string)];
    const edited = (text: string): string => replaceText(text, from, to, input.replace_all);
    const believed = context.believed(path, oldText);
    // Someone typing elsewhere in the file must not lock the agent out of it.
    if (believed === null || (believed !== oldText && !isUnchangedAround(from, believed, oldText)))
      throw staleRead(path);
    const known = context.hasSeen(path) ? edited(believed) : null;
    const result = await commit(context, input.path, { path, oldText, newText: edited(oldText) }, known);
    return believed === oldText ? result : `${result}\nOther parts of the file have changed since you read it.`;
  },
});

function staleRead(path: string): AppError {
  return new AppError("conflict", `${path} has changed since you last read it. Read it again, then redo the change.`);
}

/** `known` is what the model takes the file to hold afterwards, or null if it has seen only a part. */
async function commit(
  context: ToolContext,
  givenPath: string,
  change: { path: string; oldText: string | null; newText: string },
  known: string | null,
): Promise<string> {
  const { path, oldText, newText } = change;
  if (oldText === newText) return `${path} already holds that text.`;
  context.show({ locations: [{ path }] });
  await context.permit({ type: "edit", paths: [givenPath] }, [change]);
  if (oldText === null && (await context.runner.files.stat(path))) {
    throw new AppError("conflict", `${path} was created by someone else in the meantime. Read it first.`);
  }
  await context.documents.writeText(context.workspaceId, path, newText, oldText);
  if (known !== null) context.saw(path, known);
  context.show({ changes: [change] });
  // The file is written, and must be reported so, whatever becomes of the language server or the turn.
  const problems = await abortable(problemsAfter(context, path), context.signal).catch(() => "");
  return `${oldText === null ? "Created" : "Changed"} ${path}.${problems}`;
}

async function problemsAfter({ languages, workspaceId }: ToolContext, path: string): Promise<string> {
  const here = describeProblems(await languages.check(workspaceId, path));
  const elsewhere = describeProblems(languages.problems(workspaceId).filter((problem) => problem.path !== path));
  return [
    here && `\n<file_diagnostics>\n${here}\n</file_diagnostics>`,
    elsewhere && `\n<project_diagnostics>\n${elsewhere}\n</project_diagnostics>`,
  ].join("");
}
