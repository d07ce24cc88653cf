// Bundled apart from the app, and fetched by `loadMonaco`.
import "monaco-editor/features/register.all";
import "monaco-editor/editor/browser/coreCommands";
import "monaco-editor/editor/contrib/caretOperations/browser/caretOperations";
import "monaco-editor/editor/contrib/dropOrPasteInto/browser/copyPasteContribution";
import "monaco-editor/editor/contrib/gotoSymbol/browser/goToCommands";
import "monaco-editor/editor/contrib/suggest/browser/suggestController";
import "monaco-editor/languages/definitions/register.all";
import { languages } from "monaco-editor/editor";

export * from "monaco-editor/editor";

// Monaco's own JSON support needs a worker of its own. Colours and brackets need only this.
languages.register({
  id: "json",
  aliases: ["JSON"],
  extensions: [".json", ".jsonc", ".jsonl", ".json5", ".webmanifest", ".ipynb", ".har", ".babelrc", ".eslintrc"],
});
languages.setLanguageConfiguration("json", {
  comments: { lineComment: "//", blockComment: ["/*", "*/"] },
  brackets: [
    ["{", "}"],
    ["[", "]"],
  ],
  autoClosingPairs: ["{}", "[]", '""'].map((pair) => ({
    open: pair.charAt(0),
    close: pair.charAt(1),
    notIn: ["string"],
  })),
});
languages.setMonarchTokensProvider("json", {
  tokenizer: {
    root: [
      [/"(?:[^"\\]|\\.)*"(?=\s*:)/, "string.key"],
      [/"(?:[^"\\]|\\.)*"?/, "string.value"],
      [/-?\d[\d.eE+-]*/, "number"],
      [/\b(?:true|false|null)\b/, "keyword"],
      [/\/\/.*/, "comment"],
      [/\/\*/, "comment", "@comment"],
    ],
    comment: [
      [/\*\//, "comment", "@pop"],
      [/[^*]+|\*/, "comment"],
    ],
  },
});
