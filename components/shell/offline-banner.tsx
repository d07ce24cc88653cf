import { WifiOff } from "lucide-react";
import type { ReactNode } from "react";
import { useOnline } from "@/components/api/client";
import { useSignedOut } from "@/components/api/signed-out";
import { t } from "@/components/i18n";

export function OfflineBanner(): ReactNode {
  const online = useOnline();
  const signedOut = useSignedOut();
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
