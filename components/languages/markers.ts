import "./quick-fix.css";
import type { editor } from "monaco-editor/editor";
import { type Monaco, pathOf } from "@/components/editor/monaco";
import { t } from "@/components/i18n";
import type { Problem } from "@/server/languages/types";
import { FILES } from "./protocol";
import { useLanguages } from "./store";
import { addProblemsToChat } from "./to-chat";

const TO_CHAT = "wheelhouse.problemsToChat";

function problemsIn(model: editor.ITextModel): Problem[] {
  const path = pathOf(model.uri);
  return useLanguages.getState().problems.filter((problem) => problem.path === path);
}

/** Underlines problems, and offers each to the chat as a quick fix. */
export function registerMarkers(monaco: Monaco): void {
  const { Error: error, Warning: warning, Info: info, Hint: hint } = monaco.MarkerSeverity;
  const severities = { error, warning, info, hint };
  /** Markers follow the typing by themselves, and setting the same ones again would put them back. */
  const shown = new WeakMap<editor.ITextModel, string>();

  function mark(model: editor.ITextModel): void {
    const problems = problemsIn(model);
    const fingerprint = JSON.stringify(problems);
    if (shown.get(model) === fingerprint) return;
    shown.set(model, fingerprint);
    const markers = problems.map((problem) => ({
      severity: severities[problem.severity],
      message: problem.message,
      source: problem.source ?? undefined,
      code: problem.code ?? undefined,
      tags: problem.unused ? [monaco.MarkerTag.Unnecessary] : undefined,
      startLineNumber: problem.line,
      startColumn: problem.column,
      endLineNumber: problem.endLine,
      endColumn: problem.endColumn,
    }));
    monaco.editor.setModelMarkers(model, "languages", markers);
  }

  const markAll = (): void => monaco.editor.getModels().forEach(mark);
  markAll();
  useLanguages.subscribe(markAll);
  monaco.editor.onDidCreateModel(mark);

  monaco.editor.registerCommand(TO_CHAT, (_, problems: Problem[]) => addProblemsToChat(problems));
  monaco.languages.registerCodeActionProvider(FILES, {
    provideCodeActions(model, range, { markers }) {
      const problems = problemsIn(model).filter(
        ({ line, endLine, severity }) =>
          severity !== "hint" && line <= range.endLineNumber && range.startLineNumber <= endLine,
      );
      const title = t("Add Problem to Chat");
      const action = {
        title,
        kind: "quickfix",
        diagnostics: markers,
        command: { id: TO_CHAT, title, arguments: [problems] },
      };
      return { actions: problems.length > 0 ? [action] : [], dispose() {} };
    },
  });
}
