import { boot } from "@/components/api/boot";
import { t } from "@/components/i18n";
import { currentSession } from "@/components/session/store";
import type { Command } from "@/components/shell/command";
import { openSettings } from "@/components/shell/layout";
import { shareSession } from "./share";

export const teamCommands: Command[] = boot.team
  ? [
      {
        id: "team.share",
        title: t("Share Session"),
        needs: "run",
        when: () => currentSession() !== null,
        run: () => shareSession(currentSession()?.head.id ?? ""),
      },
      { id: "team.account", title: t("Team: Account and API Keys"), run: () => openSettings("account") },
      { id: "team.members", title: t("Team: Members of This Workspace"), run: () => openSettings("members") },
      { id: "team.people", title: t("Team: Invite People"), needs: "admin", run: () => openSettings("people") },
    ]
  : [];
