import { create } from "zustand";

export type Theme = "system" | "light" | "dark";

const systemDark = matchMedia("(prefers-color-scheme: dark)");

/** Changes after the page's colours have, so a listener can read the new ones with `themeColor`. */
export const useDark = create<boolean>(() => document.documentElement.classList.contains("dark"));

export function currentTheme(): Theme {
  return localStorage.theme ?? "system";
}

export function setTheme(theme: Theme): void {
  if (theme === "system") localStorage.removeItem("theme");
  else localStorage.theme = theme;
  const dark = theme === "system" ? systemDark.matches : theme === "dark";
  document.documentElement.classList.toggle("dark", dark);
  useDark.setState(dark, true);
}

/** The present value of a colour token such as `canvas`, as six hex digits. The CSS minifier shortens some to three. */
export function themeColor(token: string): string {
  const value = getComputedStyle(document.documentElement).getPropertyValue(`--${token}`).trim();
  return value.replace(/^#(.)(.)(.)$/, "#$1$1$2$2$3$3");
}

systemDark.addEventListener("change", () => setTheme(currentTheme()));
