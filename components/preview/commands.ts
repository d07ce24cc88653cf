import { t } from "@/components/i18n";
import type { Command } from "@/components/shell/command";
import { openPreview } from "./open";

export const previewCommands: Command[] = [
  { id: "preview.open", needs: "run", title: t("Open App Preview"), run: () => openPreview() },
];
