import { t } from "@/components/i18n";
import type { Command } from "@/components/shell/command";
import { previewKind } from "./file-kinds";
import { activeEditor, activeFile, focusTab, openFile, openPreview, runEditorAction, splitTab } from "./open";
import { togglePreference } from "./options";
import { addSelectionToChat } from "./selection-to-chat";
import { isDirty, useDocuments } from "./state";
import { activeGroup, activeTab, moveTab, tabPaths, useTabs } from "./tabs";

const actions = () => import("./actions");

/** These keys mean something to a shell. */
const outsideTerminal = (): boolean => !document.activeElement?.closest(".xterm");
const hasTab = (): boolean => activeTab() !== undefined && outsideTerminal();
export const hasEditor = (): boolean => activeEditor() !== null && outsideTerminal();
/** In a text box or the terminal, the preview's keys paste. */
const canPreview = (): boolean =>
  previewKind(activeFile() ?? "") !== null && !document.activeElement?.matches("textarea:not(.monaco-editor *)");
const lastClosed = (): string | undefined => useTabs.getState().closed.find((path) => !tabPaths().has(path));

function cycleTabs(step: number): void {
  const {
    id,
    tabs,
    order: [tab],
  } = activeGroup();
  const next = tab && tabs.at((tabs.indexOf(tab) + step) % tabs.length);
  if (next) focusTab(next, id);
}

function shiftTab(step: number): void {
  const {
    id,
    tabs,
    order: [tab],
  } = activeGroup();
  if (tab) moveTab(tab, id, id, Math.max(0, tabs.indexOf(tab) + step));
}

function focusGroup(index: number): Command {
  return {
    id: `editor.focusGroup${index + 1}`,
    title: t("Focus Editor Group {number}", { number: index + 1 }),
    keys: `$mod+Digit${index + 1}`,
    when: () => Boolean(useTabs.getState().groups[index]?.tabs.length),
    run() {
      const group = useTabs.getState().groups[index];
      if (group?.order[0]) focusTab(group.order[0], group.id);
    },
  };
}

function editorAction(id: string, title: string, keys?: string): Command {
  return { id, title, keys, when: hasEditor, run: () => runEditorAction(id) };
}

export const editorCommands: Command[] = [
  {
    id: "editor.save",
    title: t("Save File"),
    keys: "$mod+KeyS",
    when: outsideTerminal,
    run: async () => (await actions()).saveFile(activeFile() ?? ""),
  },
  {
    id: "editor.saveAll",
    title: t("Save All Files"),
    keys: "$mod+Alt+KeyS",
    run: async () => (await actions()).saveAll(),
  },
  {
    id: "editor.revert",
    title: t("Discard Unsaved Changes"),
    when: () => isDirty(useDocuments.getState().get(activeFile() ?? "")),
    run: async () => (await actions()).revertFile(activeFile() ?? ""),
  },
  {
    id: "editor.close",
    title: t("Close Tab"),
    keys: "Alt+KeyW",
    // In a search box these keys match whole words.
    when: () => hasTab() && !document.activeElement?.closest("search, .find-widget"),
    run: async () => (await actions()).closeTabs(activeGroup().order.slice(0, 1), activeGroup().id),
  },
  {
    id: "editor.closeAll",
    title: t("Close All Tabs"),
    when: hasTab,
    run: async () => (await actions()).closeTabs(activeGroup().tabs, activeGroup().id),
  },
  {
    id: "editor.reopen",
    title: t("Reopen Closed Tab"),
    keys: "Alt+Shift+KeyT",
    when: () => lastClosed() !== undefined,
    run: () => openFile(lastClosed() ?? ""),
  },
  { id: "editor.next", title: t("Next Tab"), keys: "Alt+PageDown", when: hasTab, run: () => cycleTabs(1) },
  { id: "editor.previous", title: t("Previous Tab"), keys: "Alt+PageUp", when: hasTab, run: () => cycleTabs(-1) },
  {
    id: "editor.moveRight",
    title: t("Move Tab Right"),
    keys: "Alt+Shift+PageDown",
    when: hasTab,
    run: () => shiftTab(1),
  },
  { id: "editor.moveLeft", title: t("Move Tab Left"), keys: "Alt+Shift+PageUp", when: hasTab, run: () => shiftTab(-1) },
  {
    id: "editor.split",
    title: t("Split Right"),
    keys: "$mod+Backslash",
    when: hasTab,
    run: () => splitTab(activeTab(), activeGroup().id),
  },
  ...[0, 1, 2].map(focusGroup),
  {
    id: "editor.preview",
    title: t("Open Preview"),
    keys: "$mod+Shift+KeyV",
    when: canPreview,
    run: () => openPreview(activeFile() ?? ""),
  },
  {
    id: "editor.previewBeside",
    title: t("Open Preview to the Side"),
    when: canPreview,
    run: () => openPreview(activeFile() ?? "", true),
  },
  {
    id: "editor.addToChat",
    title: t("Add Selection to Chat"),
    keys: "$mod+KeyI",
    when: hasEditor,
    run: addSelectionToChat,
  },
  { id: "editor.follow", title: t("Toggle Following the Agent"), run: () => togglePreference("follow") },
  {
    id: "editor.wrap",
    title: t("Toggle Word Wrap"),
    keys: "Alt+KeyZ",
    when: hasEditor,
    run: () => togglePreference("wrap"),
  },
  editorAction("editor.action.gotoLine", t("Go to Line"), "Control+KeyG"),
  editorAction("actions.find", t("Find in This File")),
  editorAction("editor.action.startFindReplaceAction", t("Replace in This File")),
  editorAction("editor.action.toggleTabFocusMode", t("Toggle Tab Key Moves Focus")),
  editorAction("editor.action.quickCommand", t("More Editor Commands")),
];
