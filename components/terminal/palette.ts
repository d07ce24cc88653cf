import type { ITheme } from "@xterm/xterm";
import { themeColor } from "@/components/shell/theme";

const LIGHT: ITheme = {
  black: "#1a1e26",
  magenta: "#8a3ab9",
  cyan: "#0b6e80",
  white: "#c9ced8",
  brightRed: "#d23140",
  brightGreen: "#188446",
  brightYellow: "#9c6500",
  brightBlue: "#2f6be8",
  brightMagenta: "#9d4ad0",
  brightCyan: "#0d7f94",
  brightWhite: "#f7f8fa",
};

const DARK: ITheme = {
  black: "#272b34",
  magenta: "#cf9bf5",
  cyan: "#5cc8d7",
  white: "#c9ced8",
  brightRed: "#ffa0a6",
  brightGreen: "#86e3aa",
  brightYellow: "#f5cd7e",
  brightBlue: "#a2c0ff",
  brightMagenta: "#e0b9ff",
  brightCyan: "#8adfea",
  brightWhite: "#ffffff",
};

/** The page's own colours, and the ANSI colours for which it has no token. */
export function terminalTheme(dark: boolean): ITheme {
  return {
    ...(dark ? DARK : LIGHT),
    background: themeColor("canvas"),
    foreground: themeColor("fg"),
    cursor: themeColor("accent"),
    cursorAccent: themeColor("canvas"),
    selectionBackground: `${themeColor("accent")}44`,
    scrollbarSliderBackground: `${themeColor("line-strong")}aa`,
    red: themeColor("danger"),
    green: themeColor("success"),
    yellow: themeColor("warning"),
    blue: themeColor("accent"),
    brightBlack: themeColor("faint"),
  };
}
