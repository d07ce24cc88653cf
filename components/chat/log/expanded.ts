import { create } from "zustand";

/** Kept outside the rows, which unmount when they scroll out of sight. */
const useChoices = create<Record<string, boolean>>(() => ({}));

export function useExpanded(key: string, initially = false): [boolean, () => void] {
  const expanded = useChoices((choices) => choices[key]) ?? initially;
  return [expanded, () => useChoices.setState({ [key]: !expanded })];
}
