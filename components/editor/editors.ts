import type { editor } from "monaco-editor/editor";
import type { DocumentClient } from "@/lib/documents/client";
import { markChanges } from "./change-marks";
import { modelOf } from "./models";
import { loadedMonaco } from "./monaco";
import { editorOptions, usePreferences } from "./options";
import { sharePresence } from "./peers";
import { type Reveal, useActiveEditor } from "./state";
import { savedViewState, saveViewState } from "./view-states";

/** Making an editor is slow, so each group keeps one for all its files. */
const editors = new Map<number, editor.IStandaloneCodeEditor>();

usePreferences.subscribe(() => {
  for (const editor of editors.values()) editor.updateOptions(editorOptions());
});

/** The caller puts `getContainerDomNode()` on the page. Needs Monaco to have loaded. */
export function editorOf(groupId: number): editor.IStandaloneCodeEditor {
  let editor = editors.get(groupId);
  if (!editor) {
    // Monaco puts its context menu in the host, and defines its colours only under its own class names.
    const host = Object.assign(document.createElement("div"), { className: "monaco-component absolute inset-0" });
    editor = loadedMonaco().editor.create(host, { ...editorOptions(), model: null });
    editor.createContextKey("isWorkspaceFile", true);
    editors.set(groupId, editor);
  }
  return editor;
}

/** Shows a document where it was last left, until the returned function is called. */
export function showDocument(groupId: number, client: DocumentClient): () => void {
  const editor = editorOf(groupId);
  const model = modelOf(client);
  const save = (): void => {
    if (editor.getModel() === model) saveViewState(groupId, client.path, editor.saveViewState());
  };
  editor.updateOptions({ ariaLabel: client.path });
  editor.setModel(model);
  editor.restoreViewState(savedViewState(groupId, client.path));

  const stopSharing = sharePresence(editor, model, client);
  const listeners = [
    editor.onWillChangeModel(save),
    editor.onDidBlurEditorText(save),
    editor.onDidChangeCursorPosition(({ reason }) => {
      if (reason === loadedMonaco().editor.CursorChangeReason.Explicit) client.endUndoStep();
    }),
  ];
  addEventListener("pagehide", save);
  return () => {
    stopSharing();
    editor.setModel(null);
    for (const listener of listeners) listener.dispose();
    removeEventListener("pagehide", save);
  };
}

export function reveal(editor: editor.ICodeEditor, { line, column = 1, length = 0, focus, changed }: Reveal): void {
  const model = editor.getModel();
  if (model && changed) {
    const ranges = changed.map((number) => new (loadedMonaco().Range)(number, 1, number, 1));
    markChanges(model).add(ranges);
  }
  if (line !== undefined) {
    const position = { lineNumber: line, column };
    if (!changed) editor.setSelection(new (loadedMonaco().Range)(line, column, line, column + length));
    editor.revealPositionInCenterIfOutsideViewport(position, loadedMonaco().editor.ScrollType.Immediate);
  }
  if (focus) editor.focus();
}

/** Makes this the editor that the status bar and commands speak of, until the returned function is called. */
export function activate(editor: editor.IStandaloneCodeEditor, path: string): () => void {
  const publish = (): void => {
    const model = editor.getModel();
    const position = editor.getPosition();
    if (!model || !position) return;
    const id = model.getLanguageId();
    const { indentSize, insertSpaces } = model.getOptions();
    useActiveEditor.setState(
      {
        editor,
        path,
        line: position.lineNumber,
        column: position.column,
        selected: (editor.getSelections() ?? []).reduce((sum, range) => sum + model.getValueLengthInRange(range), 0),
        language:
          loadedMonaco()
            .languages.getLanguages()
            .find((each) => each.id === id)?.aliases?.[0] ?? id,
        tabSize: indentSize,
        insertSpaces,
      },
      true,
    );
  };
  const listeners = [
    editor.onDidChangeCursorSelection(publish),
    editor.onDidChangeModelOptions(publish),
    editor.onDidChangeModelLanguage(publish),
  ];
  publish();
  return () => {
    for (const listener of listeners) listener.dispose();
    if (useActiveEditor.getState()?.editor === editor) useActiveEditor.setState(null, true);
  };
}

/** The first file shown compiles much of Monaco. Showing a throwaway one while the page is idle takes that cost early. */
export function warmUp(): void {
  const editor = editorOf(0);
  const host = editor.getContainerDomNode();
  if (host.isConnected) return;
  const stage = Object.assign(document.createElement("div"), { className: "invisible fixed top-0 h-48 w-96" });
  document.body.appendChild(stage).append(host);
  const model = loadedMonaco().editor.createModel('{\n  "warm": [1, true]\n}\n', "json");
  editor.layout();
  editor.setModel(model);
  editor.render(true);
  editor.setModel(null);
  model.dispose();
  stage.remove();
}
