import type { editor } from "monaco-editor/editor";
import { create } from "zustand";
import { persist } from "zustand/middleware";

export type AutoSave = "off" | "delay" | "blur";

export interface Preferences {
  fontSize: number;
  wrap: boolean;
  minimap: boolean;
  /** For a file whose own indentation cannot be told. */
  tabSize: number;
  autoSave: AutoSave;
  /** Show each file as the agent reads or changes it. */
  follow: boolean;
}

export const usePreferences = create<Preferences>()(
  persist(
    (): Preferences => ({ fontSize: 13, wrap: false, minimap: false, tabSize: 4, autoSave: "off", follow: false }),
    {
      name: "editor",
    },
  ),
);

export function togglePreference(name: "wrap" | "minimap" | "follow"): void {
  usePreferences.setState((preferences) => ({ [name]: !preferences[name] }));
}

/** What every Monaco editor in the app has in common. */
export function editorOptions(): editor.IEditorOptions {
  const { fontSize, wrap, minimap } = usePreferences.getState();
  return {
    fontSize,
    fontFamily: '"JetBrains Mono Variable", ui-monospace, monospace',
    lineHeight: Math.round(fontSize * 1.55),
    wordWrap: wrap ? "on" : "off",
    minimap: { enabled: minimap },
    automaticLayout: true,
    fixedOverflowWidgets: true,
    padding: { top: 6 },
    lineNumbersMinChars: 4,
    overviewRulerBorder: false,
    scrollbar: { verticalScrollbarSize: 10, horizontalScrollbarSize: 10, useShadows: false },
    // It would offer to remove them from the file.
    unusualLineTerminators: "off",
    unicodeHighlight: { ambiguousCharacters: false },
  };
}
