import type { KeyboardEvent as ReactKeyboardEvent } from "react";

/** True while a key belongs to an input method. Safari sends the committing Enter after composition, as code 229. */
export function isComposing(event: KeyboardEvent | ReactKeyboardEvent): boolean {
  const native = "nativeEvent" in event ? event.nativeEvent : event;
  return native.isComposing || native.keyCode === 229;
}

/** Whether the main pointer is a finger, and so the keyboard is most likely on the screen. */
export function isTouchScreen(): boolean {
  return matchMedia("(pointer: coarse)").matches;
}

/** Enter submits a box of several lines. A keyboard on the screen has no Shift+Enter, so there it breaks the line. */
export function isSubmitKey(event: ReactKeyboardEvent): boolean {
  if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return false;
  return event.ctrlKey || event.metaKey || !isTouchScreen();
}

/** Up and Down move the focus among `stops`, from the one that `isHere` picks, by default the one that has it. */
export function moveFocusByArrows(
  event: ReactKeyboardEvent,
  stops: () => NodeListOf<HTMLElement>,
  isHere = (stop: HTMLElement): boolean => stop === event.target,
): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || isComposing(event)) return;
  const all = [...stops()];
  const at = all.findIndex(isHere);
  if (at < 0) return;
  event.preventDefault();
  all[at + step]?.focus();
}

const NAMES: Record<string, string> = {
  Backquote: "`",
  Backslash: "\\",
  Comma: ",",
  Period: ".",
  Slash: "/",
  Escape: "Esc",
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
};
const MAC_NAMES: Record<string, string> = { ...NAMES, $mod: "⌘", Control: "⌃", Shift: "⇧", Alt: "⌥" };
const PC_NAMES: Record<string, string> = { ...NAMES, $mod: "Ctrl", Control: "Ctrl" };

export function isMac(): boolean {
  return /Mac|iPhone|iPad/.test(navigator.platform);
}

/** Writes a tinykeys binding such as `$mod+Shift+KeyF` the way this keyboard labels it. */
export function formatKeys(binding: string): string {
  const mac = isMac();
  const label = (key: string): string =>
    (mac ? MAC_NAMES : PC_NAMES)[key] ?? key.replace(/^(Key|Digit)/, "").replace(/^./, (first) => first.toUpperCase());
  return binding
    .split(" ")
    .map((press) =>
      press
        .split("+")
        .map(label)
        .join(mac ? "" : "+"),
    )
    .join(" ");
}
