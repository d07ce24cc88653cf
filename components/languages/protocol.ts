import type { editor, IMarkdownString, IPosition, IRange } from "monaco-editor/editor";
import type * as Lsp from "vscode-languageserver-protocol";
import { workspaceId } from "@/components/api/boot";
import { flushTyping } from "@/components/editor/models";
import { pathOf } from "@/components/editor/monaco";
import type { RangeEdit } from "@/lib/text/ranges";
import { serverOf } from "./store";

/** The models that hold workspace files. */
export const FILES = { scheme: "file" };

export interface Target {
  workspaceId: string;
  path: string;
  line: number;
  column: number;
}

/** Where to ask, once the server has what was typed. Null if no language server would answer. */
export async function targetOf(model: editor.ITextModel, position?: IPosition): Promise<Target | null> {
  const path = pathOf(model.uri);
  const state = serverOf(path)?.state;
  if (path === null || !state || state === "missing" || state === "needs_consent") return null;
  await flushTyping(path);
  return { workspaceId, path, line: position?.lineNumber ?? 1, column: position?.column ?? 1 };
}

/** For what the editor asks by itself while someone types. A failing server shows in the status bar instead. */
export async function askQuietly<T>(
  model: editor.ITextModel,
  position: IPosition,
  ask: (target: Target) => Promise<T>,
): Promise<T | null> {
  const target = await targetOf(model, position);
  return target && ask(target).catch(() => null);
}

export function toRange({ start, end }: Lsp.Range): IRange {
  return {
    startLineNumber: start.line + 1,
    startColumn: start.character + 1,
    endLineNumber: end.line + 1,
    endColumn: end.character + 1,
  };
}

export function toEdit({ range, newText }: Lsp.TextEdit): RangeEdit {
  return { range: toRange(range), text: newText };
}

export function toMarkdown(content: Lsp.MarkupContent | Lsp.MarkedString): IMarkdownString {
  if (typeof content === "string") return { value: content };
  if ("kind" in content && content.kind === "markdown") return { value: content.value };
  return { value: `~~~~~~${"language" in content ? content.language : "text"}\n${content.value}\n~~~~~~` };
}

export function toDocumentation(content: string | Lsp.MarkupContent | undefined): string | IMarkdownString | undefined {
  return typeof content === "object" ? (content.kind === "markdown" ? toMarkdown(content) : content.value) : content;
}
