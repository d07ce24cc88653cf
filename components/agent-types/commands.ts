import { t } from "@/components/i18n";
import type { Command } from "@/components/shell/command";
import { useSessionId } from "@/components/shell/route";

export async function showSessionConfig(sessionId: string): Promise<void> {
  await (await import("./session-config-dialog")).openSessionConfig(sessionId);
}

export const agentTypesCommands: Command[] = [
  {
    id: "session.configuration",
    title: t("Session configuration"),
    when: () => useSessionId.getState() !== null,
    run: () => showSessionConfig(useSessionId.getState() ?? ""),
  },
];
