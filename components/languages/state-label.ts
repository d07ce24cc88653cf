import { t } from "@/components/i18n";
import type { ServerStatus } from "@/server/languages/types";

export function stateLabel({ state }: ServerStatus): string {
  return {
    off: t("Off"),
    needs_consent: t("Not allowed yet"),
    missing: t("Not installed"),
    failed: t("Failed"),
    idle: t("Starts when needed"),
    starting: t("Starting"),
    running: t("Running"),
  }[state];
}
