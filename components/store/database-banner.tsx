import { useSubscription } from "@trpc/tanstack-react-query";
import { DatabaseZap } from "lucide-react";
import type { ReactNode } from "react";
import { trpc, useOnline } from "@/components/api/client";
import { t } from "@/components/i18n";

export function DatabaseBanner(): ReactNode {
  const online = useOnline();
  const { data: reachable } = useSubscription(trpc.store.reachable.subscriptionOptions());
  if (!online || reachable !== false) return null;
  return (
    <div
      role="status"
      className="flex shrink-0 items-center justify-center gap-2 border-b bg-warning-soft px-3 py-1 text-warning text-xs"
    >
      <DatabaseZap className="size-3.5 shrink-0" aria-hidden />
      {t("The server cannot reach its database. Sessions wait, and go on when it is back.")}
    </div>
  );
}
