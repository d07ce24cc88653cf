import { boot } from "@/components/api/boot";
import { t } from "@/components/i18n";
import type { Command } from "@/components/shell/command";
import { openSettings } from "@/components/shell/layout";

export const usageCommands: Command[] = [
  { id: "usage.show", title: t("Show Usage and Budgets"), run: () => openSettings("usage") },
  { id: "usage.keys", title: t("Manage Your Keys"), when: () => Boolean(boot.team), run: () => openSettings("keys") },
];
