import type * as Lsp from "vscode-languageserver-protocol";
import { AppError } from "@/lib/errors";
import type { LanguageServer } from "./language-server";
import type { SourcePosition } from "./types";

export interface Place {
  path: string;
  range: Lsp.Range;
}

export interface FileEdits {
  path: string;
  edits: Lsp.TextEdit[];
}

const MAX_COMPLETIONS = 5000;
const MAX_PLACES = 2000;

function ask<Result>(
  server: LanguageServer,
  method: string,
  at: SourcePosition,
  extra: object = {},
): Promise<Result | null> {
  return server.connection.request(`textDocument/${method}`, {
    textDocument: { uri: server.uriOf(at.path) },
    position: { line: at.line - 1, character: at.column - 1 },
    ...extra,
  });
}

function need(server: LanguageServer, ability: keyof Lsp.ServerCapabilities, what: string): void {
  if (!server.connection.capabilities[ability])
    throw new AppError("unavailable", `${server.definition.name} cannot ${what}.`);
}

/** `trigger` is the character just typed, and `prefix` the start of the word, by which a long list is narrowed. */
export async function complete(
  server: LanguageServer,
  at: SourcePosition,
  { trigger, prefix }: { trigger?: string; prefix: string },
): Promise<Lsp.CompletionList> {
  const provider = server.connection.capabilities.completionProvider;
  if (!provider || (trigger && !provider.triggerCharacters?.includes(trigger)))
    return { isIncomplete: false, items: [] };
  const context = trigger ? { triggerKind: 2, triggerCharacter: trigger } : { triggerKind: 1 };
  const result = await ask<Lsp.CompletionList | Lsp.CompletionItem[]>(server, "completion", at, { context });
  const { isIncomplete, items } =
    Array.isArray(result) || !result ? { isIncomplete: false, items: result ?? [] } : result;
  if (items.length <= MAX_COMPLETIONS) return { isIncomplete, items };
  const narrowed = items.filter(({ label, filterText = label }) =>
    filterText.toLowerCase().includes(prefix.toLowerCase()),
  );
  return { isIncomplete: true, items: narrowed.slice(0, MAX_COMPLETIONS) };
}

export async function resolveCompletion(server: LanguageServer, item: Lsp.CompletionItem): Promise<Lsp.CompletionItem> {
  const { connection } = server;
  return connection.capabilities.completionProvider?.resolveProvider
    ? connection.request("completionItem/resolve", item)
    : item;
}

export async function hover(server: LanguageServer, at: SourcePosition): Promise<Lsp.Hover | null> {
  return server.connection.capabilities.hoverProvider ? ask(server, "hover", at) : null;
}

export async function signatures(server: LanguageServer, at: SourcePosition): Promise<Lsp.SignatureHelp | null> {
  return server.connection.capabilities.signatureHelpProvider ? ask(server, "signatureHelp", at) : null;
}

/** Places outside the workspace are left out. */
export async function locate(
  server: LanguageServer,
  kind: "definition" | "references",
  at: SourcePosition,
): Promise<Place[]> {
  need(server, `${kind}Provider`, kind === "definition" ? "find definitions" : "find references");
  const extra = kind === "references" ? { context: { includeDeclaration: true } } : {};
  const found = await ask<Lsp.Location | (Lsp.Location | Lsp.LocationLink)[]>(server, kind, at, extra);
  return [found ?? []]
    .flat()
    .flatMap((place) => {
      const [uri, range] = "uri" in place ? [place.uri, place.range] : [place.targetUri, place.targetSelectionRange];
      const path = server.pathOf(uri);
      return path === null ? [] : [{ path, range }];
    })
    .slice(0, MAX_PLACES);
}

/** The edits that a rename needs. It is refused whole if any of them could not be made. */
export async function rename(server: LanguageServer, at: SourcePosition, newName: string): Promise<FileEdits[]> {
  need(server, "renameProvider", "rename");
  const edit = await ask<Lsp.WorkspaceEdit>(server, "rename", at, { newName });
  const byUri =
    edit?.documentChanges?.map((change): [string, Lsp.TextEdit[]] => {
      if (!("edits" in change))
        throw new AppError("unavailable", "This rename would also move files. Rename the file instead.");
      return [change.textDocument.uri, change.edits.filter((one) => "newText" in one)];
    }) ?? Object.entries(edit?.changes ?? {});
  if (byUri.length === 0) throw new AppError("bad_request", "There is nothing here that can be renamed.");
  const files = new Map<string, Lsp.TextEdit[]>();
  for (const [uri, edits] of byUri) {
    const path = server.pathOf(uri);
    if (path === null)
      throw new AppError("forbidden", "This name is also used outside the workspace, so it was not renamed.");
    files.set(path, (files.get(path) ?? []).concat(edits));
  }
  return [...files].map(([path, edits]) => ({ path, edits }));
}

export async function format(
  server: LanguageServer,
  path: string,
  options: { tabSize: number; insertSpaces: boolean },
): Promise<Lsp.TextEdit[]> {
  need(server, "documentFormattingProvider", "format files");
  const params = { textDocument: { uri: server.uriOf(path) }, options };
  return (await server.connection.request<Lsp.TextEdit[] | null>("textDocument/formatting", params)) ?? [];
}
