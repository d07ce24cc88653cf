import type { editor } from "monaco-editor/editor";
import { can } from "@/components/api/boot";
import { showEditor } from "@/components/shell/layout";
import { createEmitter } from "@/lib/emitter";
import { useActiveEditor, useReveal } from "./state";
import {
  activeGroup,
  activeTab,
  groupBeside,
  keepTab,
  pathOfTab,
  removeTabs,
  renameTabs,
  showTab,
  type Tab,
  useTabs,
  type View,
} from "./tabs";

export type { View };

export interface OpenFileOptions {
  /** From 1. */
  line?: number;
  column?: number;
  /** Selects this many characters from there. */
  length?: number;
  /** False leaves the keyboard where it is. */
  focus?: boolean;
  /** Opens it in a split, to the side. */
  beside?: boolean;
}

export function openFile(path: string, { focus = true, beside, ...place }: OpenFileOptions = {}): void {
  if (!can("view")) return;
  const groupId = beside ? groupBeside() : activeGroup().id;
  keepTab(`file:${path}`);
  showTab(`file:${path}`, groupId);
  useReveal.setState({ groupId, path, ...place, focus }, true);
  showEditor();
}

/** Shows a Markdown or SVG file rendered. */
export function openPreview(path: string, beside = false): void {
  showTab(`preview:${path}`, beside ? groupBeside() : undefined);
  showEditor();
}

/** Shows an open tab, and puts the keyboard in its editor. */
export function focusTab(tab: Tab, groupId: number): void {
  showTab(tab, groupId);
  const path = pathOfTab(tab);
  if (path !== null) useReveal.setState({ groupId, path, focus: true }, true);
  showEditor();
}

/** Shows a file in the next group too. A view cannot be in two places, so it moves. */
export function splitTab(tab: Tab | undefined, groupId: number): void {
  if (!tab) return;
  useTabs.setState({ activeGroup: groupId });
  keepTab(tab);
  focusTab(tab, groupBeside());
  if (pathOfTab(tab) === null) removeTabs([tab], groupId);
}

export function openView(view: View): void {
  const tab: Tab = `view:${view.id}`;
  useTabs.setState(({ views }) => ({ views: { ...views, [view.id]: view } }));
  showTab(tab, useTabs.getState().groups.find(({ tabs }) => tabs.includes(tab))?.id);
  showEditor();
}

export function closeView(id: string): void {
  removeTabs([`view:${id}`]);
}

const moves = createEmitter<{ from: string; to: string }>();

/** Makes tabs follow a moved file or folder. */
export function pathMoved(from: string, to: string): void {
  moves.emit({ from, to });
  renameTabs(from, to);
}

/** Fires before the tabs change. */
export const onPathMoved = moves.on;

export function useActiveFile(): string | null {
  return useTabs((state) => pathOfTab(activeTab(state)));
}

export function activeFile(): string | null {
  return pathOfTab(activeTab());
}

/** Null unless the active tab is a text file. */
export function activeEditor(): editor.IStandaloneCodeEditor | null {
  return useActiveEditor.getState()?.editor ?? null;
}

/** Runs one of Monaco's own actions, by its id, in the active editor. */
export function runEditorAction(id: string): void {
  const editor = activeEditor();
  editor?.focus();
  editor?.trigger("command", id, null);
}

/** Most recently used first. */
export function recentFiles(): string[] {
  return useTabs.getState().recent;
}
