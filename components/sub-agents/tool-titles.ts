import { t } from "@/components/i18n";

const TITLES = new Map([
  ["create_sub_session", t("Start a sub-agent")],
  ["check_sub_progress", t("Check on sub-agents")],
  ["delete_session", t("Delete sub-agents")],
  ["send_message", t("Write to another agent")],
  ["complete_task", t("Report the outcome")],
  ["list_agent_types", t("List the agent types")],
]);

/** Words for a call of one of the session's own tools. Hosted agents put the server's name in front. */
export function sessionToolTitle(title: string): string | undefined {
  return TITLES.get(title.replace(/^(mcp[_.]+)?wheelhouse[_.:/ ]+/, ""));
}
