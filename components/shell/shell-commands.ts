import { t } from "@/components/i18n";
import type { Command } from "./command";
import { openSettings, showSidebar, toggleChat, togglePanel, toggleSidebar } from "./layout";
import { setTheme, useDark } from "./theme";

export const shellCommands: Command[] = [
  { id: "view.sidebar", title: t("Toggle Sidebar"), keys: "$mod+KeyB", run: toggleSidebar },
  { id: "view.panel", title: t("Toggle Bottom Panel"), keys: "$mod+KeyJ", run: togglePanel },
  { id: "view.chat", title: t("Toggle Chat"), keys: "$mod+Alt+KeyB", run: toggleChat },
  { id: "view.sessions", title: t("Show Sessions"), run: () => showSidebar("sessions") },
  { id: "view.automation", title: t("Show Automation"), run: () => showSidebar("automation") },
  { id: "view.theme", title: t("Toggle Dark Theme"), run: () => setTheme(useDark.getState() ? "light" : "dark") },
  { id: "view.settings", title: t("Open Settings"), keys: "$mod+Comma", run: () => openSettings() },
];
