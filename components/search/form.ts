import { create } from "zustand";
import { showSidebar } from "@/components/shell/layout";

export interface SearchForm {
  pattern: string;
  regex: boolean;
  caseSensitive: boolean;
  wholeWord: boolean;
  replacing: boolean;
  replacement: string;
  filtering: boolean;
  include: string;
  exclude: string;
}

export const useSearchForm = create<SearchForm>(() => ({
  pattern: "",
  regex: false,
  caseSensitive: false,
  wholeWord: false,
  replacing: false,
  replacement: "",
  filtering: false,
  include: "",
  exclude: "",
}));

/** True from when the search box is asked to take the focus until it has. */
export const useSearchFocusWanted = create<boolean>(() => false);

/** Shows the search view with its box focused, such as `openSearch({ include: "./src", filtering: true })`. */
export function openSearch(form: Partial<SearchForm> = {}): void {
  useSearchForm.setState(form);
  showSidebar("search");
  useSearchFocusWanted.setState(true, true);
}
