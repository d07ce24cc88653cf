import type { KeyboardEvent } from "react";
import { matchKeyBindingPress, parseKeybinding } from "tinykeys";
import { openFile } from "@/components/editor/open";
import { isComposing } from "@/components/ui/keys";
import { parentOf } from "@/lib/files";
import { deleteSelection, undoLast } from "./actions";
import { ENTRY_ACTIONS } from "./entry-actions";
import type { Row } from "./rows";
import { collapse, expand, rowsOf, select, selectNothing, useTree } from "./store";

const TYPE_AHEAD_MS = 700;
let typed = { text: "", at: 0 };

export function activate(row: Row, focusEditor: boolean): void {
  if (row.kind === "file") openFile(row.path, { focus: focusEditor });
  else if (row.open) collapse(row.path);
  else expand([row.path]);
}

/** The next row whose name starts with what is being typed. One letter, repeated, steps through its rows. */
function typeAhead(letter: string, rows: Row[], at: number): Row | undefined {
  const earlier = Date.now() - typed.at < TYPE_AHEAD_MS && typed.text !== letter ? typed.text : "";
  typed = { text: earlier + letter, at: Date.now() };
  const matches = (row: Row): boolean => row.name.toLowerCase().startsWith(typed.text);
  return rows.slice(earlier ? Math.max(at, 0) : at + 1).find(matches) ?? rows.find(matches);
}

/** What a key does in the tree, following the ARIA tree pattern and VS Code. */
function actionFor(event: KeyboardEvent, pageRows: number): (() => unknown) | undefined {
  const rows = rowsOf();
  const { cursor } = useTree.getState();
  const at = rows.findIndex(({ path }) => path === cursor);
  const row = rows[at];
  const mod = event.ctrlKey || event.metaKey;

  const steps = {
    ArrowDown: at + 1,
    ArrowUp: at - 1,
    PageDown: at + pageRows,
    PageUp: at - pageRows,
    Home: 0,
    End: rows.length,
  };
  if (Object.hasOwn(steps, event.key)) {
    const target = rows[Math.max(0, Math.min(rows.length - 1, steps[event.key as keyof typeof steps]))];
    return () => target && select(target.path, event.shiftKey ? "range" : mod ? "keep" : "only");
  }

  const bindings: [string | undefined, () => unknown][] = [
    ["ArrowRight", () => row && unfoldOrEnter(row, rows[at + 1])],
    ["ArrowLeft", () => row && foldOrLeave(row)],
    ["Enter", () => row && activate(row, true)],
    ["Space", () => row && activate(row, false)],
    ["Control+Space", () => row && select(row.path, "toggle")],
    ["$mod+KeyA", () => useTree.setState({ selected: new Set(rows.map(({ path }) => path)) })],
    ["$mod+KeyZ", undoLast],
    ["$mod+Backspace", deleteSelection],
    ["Escape", letGo],
    ...ENTRY_ACTIONS.map(({ keys, when, run }): [string | undefined, () => unknown] => [
      keys,
      () => (when?.() ?? true) && run(),
    ]),
  ];
  const pressed = (keys: string): boolean =>
    parseKeybinding(keys).every((press) => matchKeyBindingPress(event.nativeEvent, press));
  const binding = bindings.find(([keys]) => keys && pressed(keys));
  if (binding) return binding[1];
  if (event.key.length > 1 || mod || event.altKey) return undefined;
  const found = typeAhead(event.key.toLowerCase(), rows, at);
  return () => found && select(found.path);
}

function letGo(): void {
  selectNothing();
  useTree.setState({ clipboard: null });
}

function unfoldOrEnter(row: Row, next: Row | undefined): void {
  if (row.kind === "folder" && !row.open) expand([row.path]);
  else if (next && next.depth > row.depth) select(next.path);
}

function foldOrLeave(row: Row): void {
  if (row.open) collapse(row.path);
  else if (row.depth > 0) select(parentOf(row.path));
}

export function onTreeKeyDown(event: KeyboardEvent, pageRows: number): void {
  const action = event.target === event.currentTarget && !isComposing(event) && actionFor(event, pageRows);
  if (!action) return;
  event.preventDefault();
  void action();
}
