import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { hasEditor } from "@/components/editor/commands";
import { activeEditor, activeFile, runEditorAction } from "@/components/editor/open";
import { t } from "@/components/i18n";
import type { Command } from "@/components/shell/command";
import { showPanel } from "@/components/shell/layout";
import { toast } from "@/components/ui/toast";
import type { Problem } from "@/server/languages/types";
import { needsAttention, serverOf, useLanguages } from "./store";
import { addProblemsToChat } from "./to-chat";

/** An action of Monaco's that needs a language server, and says so when there is none. */
function serverAction(id: string, title: string, keys: string): Command {
  return {
    id,
    title,
    keys,
    when: hasEditor,
    run() {
      const server = serverOf(activeFile());
      if (!server) toast.info(t("No language server is set up for this kind of file."));
      else if (needsAttention(server) && server.state !== "failed") toast.warning(server.detail);
      else runEditorAction(id);
    },
  };
}

function problemsAtCursor(): Problem[] {
  const at = activeEditor()?.getPosition()?.lineNumber ?? 0;
  return useLanguages
    .getState()
    .problems.filter(({ path, line, endLine }) => path === activeFile() && line <= at && at <= endLine);
}

export const languagesCommands: Command[] = [
  { id: "problems.show", title: t("Show Problems"), keys: "$mod+Shift+KeyM", run: () => showPanel("problems") },
  serverAction("editor.action.revealDefinition", t("Go to Definition"), "F12"),
  serverAction("editor.action.goToReferences", t("Go to References"), "Shift+F12"),
  {
    ...serverAction("editor.action.rename", t("Rename Symbol"), "F2"),
    // In a list, the same key renames what is selected there.
    when: () => hasEditor() && Boolean(document.activeElement?.closest(".monaco-editor, [cmdk-root]")),
  },
  serverAction("editor.action.formatDocument", t("Format Document"), "Shift+Alt+KeyF"),
  {
    id: "problems.next",
    title: t("Go to Next Problem"),
    keys: "F8",
    when: hasEditor,
    run: () => runEditorAction("editor.action.marker.next"),
  },
  {
    id: "problems.previous",
    title: t("Go to Previous Problem"),
    keys: "Shift+F8",
    when: hasEditor,
    run: () => runEditorAction("editor.action.marker.prev"),
  },
  {
    id: "problems.addToChat",
    needs: "run",
    title: t("Add Problem at Cursor to Chat"),
    when: () => problemsAtCursor().length > 0,
    run: () => addProblemsToChat(problemsAtCursor()),
  },
  {
    id: "languages.restart",
    needs: "run",
    title: t("Restart Language Server"),
    when: () => serverOf(activeFile()) !== undefined,
    run: () => api.languages.restart.mutate({ workspaceId, id: serverOf(activeFile())?.id ?? "" }),
  },
];
