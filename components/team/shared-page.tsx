import { QueryClientProvider } from "@tanstack/react-query";
import { MessageSquareOff } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Toaster } from "sonner";
import { can } from "@/components/api/boot";
import { queryClient, useOnline } from "@/components/api/client";
import { useSignedOut } from "@/components/api/signed-out";
import { appUrl } from "@/components/api/urls";
import { Conversation } from "@/components/chat/log/conversation";
import { PlanPanel } from "@/components/chat/plan-panel";
import { t } from "@/components/i18n";
import { SessionCompany, TypingNote } from "@/components/presence/company";
import { useOpenSession, useSession } from "@/components/session/store";
import { useDark } from "@/components/shell/theme";
import { DialogHost } from "@/components/ui/dialog";
import { Badge, EmptyState, Loading } from "@/components/ui/states";
import { GuestComposer } from "./guest-composer";
import { WatchingNote } from "./watching-note";

/** One conversation, for someone who came by a share link. */
export function SharedPage(): ReactNode {
  const status = useOpenSession((state) => state.status);
  const title = useSession((session) => session?.head.title) || t("Shared session");
  const dark = useDark();
  useEffect(() => {
    document.title = `${title} · Wheelhouse`;
  }, [title]);
  return (
    <QueryClientProvider client={queryClient}>
      <div className="flex h-full flex-col bg-canvas">
        <header className="flex h-11 shrink-0 items-center gap-2.5 border-b px-3.5">
          {/* biome-ignore lint/performance/noImgElement: a static export has no image optimiser */}
          <img src={appUrl("/icon.svg")} alt="Wheelhouse" className="size-5" />
          <h1 className="min-w-0 flex-1 truncate font-medium">{title}</h1>
          <SessionCompany />
          <Connection />
        </header>
        <main className="flex min-h-0 flex-1 flex-col">
          {status === "ready" ? (
            <>
              <div className="relative flex min-h-0 flex-1 flex-col">
                <Conversation />
                <TypingNote />
              </div>
              <div className="mx-auto flex w-full max-w-3xl shrink-0 flex-col gap-2 px-3 pb-3">
                <PlanPanel />
                {can("talk") ? <GuestComposer /> : <WatchingNote />}
              </div>
            </>
          ) : status === "loading" ? (
            <Loading />
          ) : (
            <EmptyState icon={MessageSquareOff} title={t("This session is no longer shared")} />
          )}
        </main>
      </div>
      <DialogHost />
      <Toaster theme={dark ? "dark" : "light"} position="top-center" closeButton />
    </QueryClientProvider>
  );
}

/** When the socket drops because the link has ended, a fresh page says so in place of the conversation. */
function Connection(): ReactNode {
  const online = useOnline();
  const hasEnded = useSignedOut();
  useEffect(() => {
    if (hasEnded) location.reload();
  }, [hasEnded]);
  if (!online) return <Badge tone="warning">{t("Reconnecting…")}</Badge>;
  return <Badge tone="accent">{can("talk") ? t("Taking part") : t("Watching")}</Badge>;
}
