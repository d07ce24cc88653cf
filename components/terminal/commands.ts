import { t } from "@/components/i18n";
import type { Command } from "@/components/shell/command";
import {
  addTerminalToChat,
  closeTerminal,
  renameTerminal,
  runInTerminal,
  stepTerminal,
  toggleTerminal,
} from "./actions";
import { useTerminals } from "./store";

export const TERMINAL_KEYS = {
  create: "Control+Shift+Backquote",
  addToChat: "$mod+Alt+KeyO",
};

const isShown = (): boolean => useTerminals.getState().shown !== null;

export const terminalCommands: Command[] = [
  { id: "terminal.toggle", title: t("Toggle Terminal"), keys: "Control+Backquote", run: toggleTerminal },
  {
    id: "terminal.new",
    needs: "run",
    title: t("New Terminal"),
    keys: TERMINAL_KEYS.create,
    run: () => runInTerminal(),
  },
  {
    id: "terminal.addToChat",
    needs: "run",
    title: t("Add Terminal Output to Chat"),
    keys: TERMINAL_KEYS.addToChat,
    when: isShown,
    run: addTerminalToChat,
  },
  { id: "terminal.next", title: t("Next Terminal"), when: isShown, run: () => stepTerminal(1) },
  { id: "terminal.previous", title: t("Previous Terminal"), when: isShown, run: () => stepTerminal(-1) },
  { id: "terminal.rename", needs: "run", title: t("Rename Terminal"), when: isShown, run: () => renameTerminal() },
  { id: "terminal.close", needs: "run", title: t("Close Terminal"), when: isShown, run: () => closeTerminal() },
  {
    id: "terminal.screenReader",
    title: t("Toggle Terminal Screen Reader Mode"),
    run: () => useTerminals.setState(({ screenReader }) => ({ screenReader: !screenReader })),
  },
];
