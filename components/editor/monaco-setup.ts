import "./editor.css";
import { t } from "@/components/i18n";
import { useDark } from "@/components/shell/theme";
import { reportError } from "@/components/ui/toast";
import { type Monaco, pathOf } from "./monaco";
import { monacoTheme } from "./monaco-themes";
import { openFile } from "./open";
import { addSelectionToChat } from "./selection-to-chat";

export function setUpMonaco(monaco: Monaco): void {
  const applyTheme = (dark: boolean): void => {
    const name = dark ? "wheelhouse-dark" : "wheelhouse-light";
    monaco.editor.defineTheme(name, monacoTheme(dark));
    monaco.editor.setTheme(name);
  };
  applyTheme(useDark.getState());
  useDark.subscribe(applyTheme);

  monaco.editor.registerEditorOpener({
    openCodeEditor(source, uri, at) {
      const path = pathOf(uri);
      if (path === null || source.getModel()?.uri.toString() === uri.toString()) return false;
      const start = at && ("lineNumber" in at ? at : monaco.Range.getStartPosition(at));
      openFile(path, { line: start?.lineNumber, column: start?.column });
      return true;
    },
  });

  monaco.editor.addEditorAction({
    id: "wheelhouse.addToChat",
    label: t("Add to Chat"),
    precondition: "isWorkspaceFile",
    contextMenuGroupId: "navigation",
    run: addSelectionToChat,
  });

  // Monaco abandons work by rejecting with "Canceled", and leaves some of those rejections unhandled.
  addEventListener("unhandledrejection", (event) => {
    if (event.reason?.name === "Canceled") event.preventDefault();
  });

  import("@/components/languages/features").then((module) => module.registerLanguageFeatures()).catch(reportError);
}
