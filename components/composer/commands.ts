import { t } from "@/components/i18n";
import type { Command } from "@/components/shell/command";
import { openSettings } from "@/components/shell/layout";
import type { Mode } from "@/lib/session/inputs";
import { changeConfig } from "./config";
import { focusComposer } from "./draft";
import { MODES } from "./pickers";

export const composerCommands: Command[] = [
  { id: "composer.focus", title: t("Chat: Write a Message"), keys: "$mod+Alt+KeyI", run: focusComposer },
  ...(Object.keys(MODES) as Mode[]).map((mode) => ({
    id: `composer.mode.${mode}`,
    title: t("Chat Mode: {mode}", { mode: MODES[mode].label }),
    run: () => changeConfig({ mode }),
  })),
  { id: "composer.guidance", title: t("Open Rules and Skills"), run: () => openSettings("guidance") },
];
