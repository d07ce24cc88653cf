import type { ComponentType } from "react";

export interface OpenFileOptions {
  /** From 1. */
  line?: number;
  column?: number;
  /** False leaves the keyboard where it is. */
  focus?: boolean;
}

export function openFile(_path: string, _options: OpenFileOptions = {}): void {}

/** A tab that is not a file, such as a diff or the app preview. Opening the same id again replaces it. */
export interface View {
  id: string;
  title: string;
  component: ComponentType;
}

export function openView(_view: View): void {}

export function closeView(_id: string): void {}

/** Makes tabs follow a moved file or folder. */
export function pathMoved(_from: string, _to: string): void {}

export function useActiveFile(): string | null {
  return null;
}

/** Most recently used first. */
export function recentFiles(): string[] {
  return [];
}
