import type { IRange, languages } from "monaco-editor/editor";
import type * as Lsp from "vscode-languageserver-protocol";
import { api } from "@/components/api/client";
import type { Monaco } from "@/components/editor/monaco";
import { askQuietly, FILES, type Target, toDocumentation, toEdit, toRange } from "./protocol";

/** In the order that the protocol numbers them, from 1. */
const KINDS = `Text Method Function Constructor Field Variable Class Interface Module Property Unit Value Enum Keyword
  Snippet Color File Reference Folder EnumMember Constant Struct Event Operator TypeParameter`.split(
  /\s+/,
) as (keyof typeof languages.CompletionItemKind)[];
const SNIPPET_FORMAT = 2;

interface Suggestion extends languages.CompletionItem {
  origin?: { target: Target; item: Lsp.CompletionItem };
}

export function registerCompletion(monaco: Monaco): void {
  const { CompletionItemKind, CompletionItemInsertTextRule, CompletionItemTag } = monaco.languages;

  function suggestionOf(item: Lsp.CompletionItem, target: Target, word: IRange): Suggestion {
    const edit = item.textEdit;
    return {
      label: { label: item.label, ...item.labelDetails },
      kind: CompletionItemKind[KINDS[(item.kind ?? 1) - 1] ?? "Text"],
      tags: item.tags?.length ? [CompletionItemTag.Deprecated] : undefined,
      sortText: item.sortText,
      filterText: item.filterText,
      preselect: item.preselect,
      insertText: edit?.newText ?? item.insertText ?? item.label,
      insertTextRules:
        item.insertTextFormat === SNIPPET_FORMAT ? CompletionItemInsertTextRule.InsertAsSnippet : undefined,
      range: edit ? toRange("range" in edit ? edit.range : edit.insert) : word,
      ...detailsOf(item),
      origin: { target, item },
    };
  }

  monaco.languages.registerCompletionItemProvider(FILES, {
    triggerCharacters: [...`."'/@<:>[`],
    provideCompletionItems: (model, position, { triggerCharacter: trigger }) =>
      askQuietly(model, position, async (target) => {
        const { word: prefix, startColumn, endColumn } = model.getWordUntilPosition(position);
        const word = { startLineNumber: target.line, endLineNumber: target.line, startColumn, endColumn };
        const { items, isIncomplete } = await api.languages.complete.query({ ...target, trigger, prefix });
        return { incomplete: isIncomplete, suggestions: items.map((item) => suggestionOf(item, target, word)) };
      }),
    async resolveCompletionItem(suggestion: Suggestion) {
      if (!suggestion.origin) return suggestion;
      const { target, item } = suggestion.origin;
      const resolved = await api.languages.resolveCompletion.query({ ...target, item: { ...item } }).catch(() => item);
      return { ...suggestion, ...detailsOf(resolved) };
    },
  });
}

function detailsOf({ detail, documentation, additionalTextEdits }: Lsp.CompletionItem): Partial<Suggestion> {
  return {
    detail,
    documentation: toDocumentation(documentation),
    additionalTextEdits: additionalTextEdits?.map(toEdit),
  };
}
