import type { editor } from "monaco-editor/editor";
import { peerClass, peerName } from "@/components/presence/avatar";
import type { DocumentClient } from "@/lib/documents/client";
import { rangeOf } from "./binding";
import { loadedMonaco } from "./monaco";

/** Shows other people's cursors and selections in an editor, and tells them of this one's. */
export function sharePresence(
  editor: editor.ICodeEditor,
  model: editor.ITextModel,
  client: DocumentClient,
): () => void {
  const monaco = loadedMonaco();
  const selections = editor.createDecorationsCollection();
  let widgets: editor.IContentWidget[] = [];
  let frame = 0;

  function clear(): void {
    for (const widget of widgets) editor.removeContentWidget(widget);
    widgets = [];
  }

  function draw(): void {
    frame = 0;
    clear();
    if (model.isDisposed()) return;
    const ranges: editor.IModelDeltaDecoration[] = [];
    for (const peer of client.state.peers) {
      const selection = client.selectionOf(peer);
      if (!selection) continue;
      const { anchor, head } = selection;
      const position = model.getPositionAt(head);
      const node = document.createElement("div");
      // The name covers the line above, unless there is none or this person is on it.
      const below = [0, editor.getPosition()?.lineNumber].includes(position.lineNumber - 1);
      node.className = `peer-cursor ${peerClass(peer)} ${below ? "name-below" : ""}`;
      node.style.height = `${editor.getOption(monaco.editor.EditorOption.lineHeight)}px`;
      node.appendChild(document.createElement("span")).textContent = peerName(peer);
      const widget: editor.IContentWidget = {
        getId: () => `peer-${peer.id}`,
        getDomNode: () => node,
        getPosition: () => ({ position, preference: [monaco.editor.ContentWidgetPositionPreference.EXACT] }),
      };
      editor.addContentWidget(widget);
      widgets.push(widget);
      ranges.push({ range: rangeOf(model, anchor, head), options: { className: `peer-selection ${peerClass(peer)}` } });
    }
    selections.set(ranges);
  }

  function drawSoon(): void {
    if (widgets.length + client.state.peers.length > 0) frame ||= requestAnimationFrame(draw);
  }

  // Deferred, because Monaco moves the cursor before it reports the edit that moved it.
  const report = (): void =>
    queueMicrotask(() => {
      const selection = editor.getModel() === model && editor.hasWidgetFocus() && editor.getSelection();
      if (!selection) return;
      client.select({
        anchor: model.getOffsetAt(selection.getSelectionStart()),
        head: model.getOffsetAt(selection.getPosition()),
      });
    });

  const stop = client.on({ state: drawSoon, edits: drawSoon, typed: drawSoon });
  const listeners = [
    editor.onDidChangeCursorPosition(drawSoon),
    editor.onDidChangeCursorSelection(report),
    editor.onDidFocusEditorText(report),
  ];
  drawSoon();
  report();
  return () => {
    stop();
    for (const listener of listeners) listener.dispose();
    cancelAnimationFrame(frame);
    clear();
    selections.clear();
    client.select(null);
  };
}
