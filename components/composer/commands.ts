import { t } from "@/components/i18n";
import { currentSession, isRunning } from "@/components/session/store";
import type { Command } from "@/components/shell/command";
import { openSettings } from "@/components/shell/layout";
import type { Mode } from "@/lib/session/inputs";
import { changeConfig } from "./config";
import { focusComposer } from "./draft";
import { MODES } from "./modes";
import { stopTurn } from "./send";

export const composerCommands: Command[] = [
  { id: "composer.focus", needs: "run", title: t("Chat: Write a Message"), keys: "$mod+Alt+KeyI", run: focusComposer },
  {
    id: "composer.stop",
    needs: "run",
    title: t("Stop the Agent"),
    keys: "$mod+Alt+Period",
    when: () => isRunning(currentSession()),
    run: stopTurn,
  },
  ...(Object.keys(MODES) as Mode[]).map((mode) => ({
    id: `composer.mode.${mode}`,
    title: t("Chat Mode: {mode}", { mode: MODES[mode].label }),
    needs: "run" as const,
    run: () => changeConfig({ mode }),
  })),
  { id: "composer.guidance", title: t("Open Rules and Skills"), run: () => openSettings("guidance") },
];
