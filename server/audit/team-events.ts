import type { AuditKind } from "@/lib/audit";
import type { Deps } from "@/server/services";

function kindOf(action: string): AuditKind {
  if (action.startsWith("sign_")) return "sign_in";
  return /^(share|invitation)\./.test(action) ? "share" : "config";
}

export function auditTeam({ audit, team }: Deps<"audit" | "team">): void {
  team?.onEvent((event) =>
    audit.record({ ...event, kind: kindOf(event.action), outcome: event.action.endsWith(".failed") ? "failed" : "ok" }),
  );
}
