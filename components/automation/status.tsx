import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { Badge } from "@/components/ui/states";
import type { NodeState, Run } from "@/lib/automation/types";

const STATUSES = {
  pending: ["neutral", t("Not started")],
  running: ["accent", t("Running")],
  waiting: ["warning", t("Needs approval")],
  succeeded: ["success", t("Succeeded")],
  failed: ["danger", t("Failed")],
  cancelled: ["neutral", t("Cancelled")],
  skipped: ["neutral", t("Skipped")],
} as const;

export function StatusBadge({ status }: { status: NodeState["status"] | Run["status"] }): ReactNode {
  const [tone, label] = STATUSES[status];
  return <Badge tone={tone}>{label}</Badge>;
}

export function statusLabel(status: Run["status"]): string {
  return STATUSES[status][1];
}
