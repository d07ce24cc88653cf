import { create } from "zustand";

/** The text in the palette's box, or null while it is closed. */
export const usePaletteText = create<string | null>(() => null);

/** Opens quick open. Text that starts with `>` lists commands instead. */
export function openPalette(initialText = ""): void {
  usePaletteText.setState(initialText, true);
}

export function closePalette(): void {
  usePaletteText.setState(null, true);
}
