import type { editor } from "monaco-editor/editor";
import { workspaceId } from "@/components/api/boot";

const KEY = `positions:${workspaceId}`;
const MAX_POSITIONS = 100;

/** The cursor, scroll and folds of a file in a group. */
interface Position {
  groupId: number;
  path: string;
  state: editor.ICodeEditorViewState;
}

/** Newest first. */
let positions: Position[] = JSON.parse(localStorage.getItem(KEY) ?? "[]");

/** A file that is new to a group starts where it last was in another. */
export function savedViewState(groupId: number, path: string): editor.ICodeEditorViewState | null {
  const ofFile = positions.filter((position) => position.path === path);
  return (ofFile.find((position) => position.groupId === groupId) ?? ofFile[0])?.state ?? null;
}

export function saveViewState(groupId: number, path: string, state: editor.ICodeEditorViewState | null): void {
  if (!state) return;
  const others = positions.filter((position) => position.groupId !== groupId || position.path !== path);
  positions = [{ groupId, path, state }, ...others].slice(0, MAX_POSITIONS);
  localStorage.setItem(KEY, JSON.stringify(positions));
}
