import type { editor } from "monaco-editor/editor";
import { create } from "zustand";
import type { DocumentState } from "@/lib/documents/client";

/** Each open document's state, by path. */
export const useDocuments = create<ReadonlyMap<string, DocumentState>>(() => new Map());

export function useDocument(path: string | null): DocumentState | undefined {
  return useDocuments((documents) => (path === null ? undefined : documents.get(path)));
}

export function isDirty(state: DocumentState | undefined): boolean {
  return Boolean(state?.unsent || state?.status?.dirty);
}

export interface ActiveEditor {
  editor: editor.IStandaloneCodeEditor;
  path: string;
  line: number;
  column: number;
  /** How many characters are selected. */
  selected: number;
  language: string;
  tabSize: number;
  insertSpaces: boolean;
}

/** The text editor of the active group, if it shows one. */
export const useActiveEditor = create<ActiveEditor | null>(() => null);

/** What an editor is to do once it shows the file. */
export interface Reveal {
  groupId: number;
  path: string;
  line?: number;
  column?: number;
  length?: number;
  focus: boolean;
  /** Lines to mark as changed. With this, the file scrolls to `line` but its cursor stays. */
  changed?: number[];
}

export const useReveal = create<Reveal | null>(() => null);

// A file that is slow to open does not take the keyboard from someone who has moved on.
for (const type of ["pointerdown", "input"]) {
  addEventListener(type, () => useReveal.setState((reveal) => reveal && { ...reveal, focus: false }, true), {
    capture: true,
  });
}
