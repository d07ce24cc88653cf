import { useSubscription } from "@trpc/tanstack-react-query";
import type { ReactNode } from "react";
import { workspaceId } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Callout } from "@/components/ui/states";

export function WatchNotice(): ReactNode {
  const { data: code } = useSubscription(trpc.files.watchFault.subscriptionOptions({ workspaceId }));
  if (!code) return null;
  return (
    <Callout tone="warning" className="m-2 text-xs">
      {t(
        "The system has run out of file watchers ({code}). Changes on disk are found by polling, so they show a little later.",
        { code },
      )}
    </Callout>
  );
}
