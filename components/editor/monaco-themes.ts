import type { editor } from "monaco-editor/editor";
import { themeColor } from "@/components/shell/theme";

/** Light, then dark. Each passes WCAG AA on the canvas. */
const SYNTAX: [tokens: string[], light: string, dark: string][] = [
  [["keyword", "keyword.flow", "keyword.json", "metatag", "annotation"], "#8a34c4", "#c9a0ff"],
  [
    [
      "string",
      "string.value",
      "string.value.json",
      "string.yaml",
      "string.html",
      "string.sql",
      "attribute.value",
      "attribute.value.html",
      "attribute.value.xml",
    ],
    "#14713c",
    "#8fd6a4",
  ],
  [
    [
      "number",
      "number.hex",
      "constant",
      "regexp",
      "attribute.value.number",
      "attribute.value.unit",
      "attribute.value.hex.css",
      "attribute.value.number.css",
      "attribute.value.unit.css",
    ],
    "#a34a08",
    "#f2b179",
  ],
  [["type", "predefined", "variable.predefined"], "#09697f", "#6fcfe0"],
  [["tag", "key", "string.key", "string.key.json", "variable", "string.link"], "#2359d1", "#8db2ff"],
  [["attribute.name"], "#8a5500", "#e6c07b"],
];

/** Monaco's colours, by the token of ours that each takes. */
const COLORS: Record<string, string[]> = {
  canvas: [
    "editor.background",
    "editorGutter.background",
    "editorStickyScroll.background",
    "input.background",
    "minimap.background",
    "peekViewEditor.background",
  ],
  panel: ["peekViewResult.background", "peekViewTitle.background", "diffEditor.unchangedRegionBackground"],
  raised: [
    "editorWidget.background",
    "editorHoverWidget.background",
    "editorSuggestWidget.background",
    "menu.background",
    "quickInput.background",
    "dropdown.background",
  ],
  hover: ["list.hoverBackground", "menu.selectionBackground", "editorStickyScrollHover.background"],
  selected: [
    "list.activeSelectionBackground",
    "editorSuggestWidget.selectedBackground",
    "quickInputList.focusBackground",
    "editor.inactiveSelectionBackground",
  ],
  line: ["editorIndentGuide.background1", "editorStickyScroll.border", "menu.separatorBackground"],
  "line-strong": [
    "editorIndentGuide.activeBackground1",
    "editorWidget.border",
    "editorHoverWidget.border",
    "editorSuggestWidget.border",
    "input.border",
    "menu.border",
    "editorBracketMatch.border",
  ],
  fg: [
    "foreground",
    "editor.foreground",
    "editorLineNumber.activeForeground",
    "list.activeSelectionForeground",
    "editorSuggestWidget.selectedForeground",
    "quickInputList.focusForeground",
    "menu.foreground",
    "menu.selectionForeground",
  ],
  muted: ["editorBracketHighlight.foreground1"],
  faint: ["editorLineNumber.foreground", "editorLineNumber.dimmedForeground"],
  accent: [
    "focusBorder",
    "editorCursor.foreground",
    "editorInfo.foreground",
    "textLink.foreground",
    "list.highlightForeground",
    "list.focusHighlightForeground",
    "editorSuggestWidget.focusHighlightForeground",
    "peekView.border",
    "editorBracketHighlight.foreground2",
  ],
  warning: ["editorWarning.foreground", "editorBracketHighlight.foreground3"],
  danger: ["editorError.foreground"],
};

/** The same, with an opacity in hex. */
const TINTS: Record<string, [token: string, alpha: string]> = {
  "editor.selectionBackground": ["accent", "38"],
  "editor.lineHighlightBackground": ["fg", "08"],
  "editor.lineHighlightBorder": ["fg", "00"],
  "editor.wordHighlightBackground": ["fg", "14"],
  "editor.wordHighlightTextBackground": ["fg", "14"],
  "editorBracketMatch.background": ["fg", "0f"],
  "scrollbarSlider.background": ["line-strong", "99"],
  "diffEditor.insertedLineBackground": ["success", "14"],
  "diffEditor.insertedTextBackground": ["success", "22"],
  "diffEditor.removedLineBackground": ["danger", "14"],
  "diffEditor.removedTextBackground": ["danger", "22"],
};

/** Built from the page's present colours. */
export function monacoTheme(dark: boolean): editor.IStandaloneThemeData {
  return {
    base: dark ? "vs-dark" : "vs",
    inherit: true,
    rules: [
      { token: "", foreground: themeColor("fg"), background: themeColor("canvas") },
      { token: "comment", foreground: themeColor("faint") },
      { token: "delimiter", foreground: themeColor("muted") },
      ...SYNTAX.flatMap(([tokens, light, onDark]) =>
        tokens.map((token) => ({ token, foreground: dark ? onDark : light })),
      ),
    ],
    colors: Object.fromEntries([
      ...Object.entries(COLORS).flatMap(([token, ids]) => ids.map((id) => [id, themeColor(token)])),
      ...Object.entries(TINTS).map(([id, [token, alpha]]) => [id, themeColor(token) + alpha]),
    ]),
  };
}
