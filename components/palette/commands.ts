import { t } from "@/components/i18n";
import type { Command } from "@/components/shell/command";
import { openPalette } from "./open";

export const paletteCommands: Command[] = [
  { id: "palette.files", title: t("Go to File"), keys: "$mod+KeyP", run: () => openPalette() },
  {
    id: "palette.commands",
    title: t("Show All Commands"),
    keys: ["$mod+Shift+KeyP", "F1"],
    run: () => openPalette(">"),
  },
];
