import { useQuery } from "@tanstack/react-query";
import { WifiOff } from "lucide-react";
import type { ReactNode } from "react";
import { useOnline } from "@/components/api/client";
import { appUrl } from "@/components/api/urls";
import { t } from "@/components/i18n";

export function OfflineBanner(): ReactNode {
  const online = useOnline();
  // A refused socket looks like a dead one to the page. Plain HTTP can tell them apart.
  const { data: signedOut } = useQuery({
    queryKey: ["signed-out"],
    queryFn: async () => (await fetch(appUrl("/api/me"))).status === 401,
    enabled: !online,
    refetchInterval: 5000,
    retry: false,
  });
  if (online) return null;
  return (
    <div
      role="status"
      className="flex shrink-0 items-center justify-center gap-2 border-b bg-warning-soft px-3 py-1 text-warning text-xs"
    >
      <WifiOff className="size-3.5 shrink-0" aria-hidden />
      {signedOut ? (
        <a href={location.href} className="underline">
          {t("You are signed out. Sign in again to go on.")}
        </a>
      ) : (
        t("Offline. Reconnecting… What you type is kept and sent when the server is back.")
      )}
    </div>
  );
}
