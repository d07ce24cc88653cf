import { CircleAlert, MessageSquareOff } from "lucide-react";
import type { ReactNode } from "react";
import { can } from "@/components/api/boot";
import { Composer } from "@/components/composer/composer";
import { t } from "@/components/i18n";
import { TypingNote } from "@/components/presence/company";
import {
  openSessionId,
  reloadSession,
  useOpenSession,
  usePendingMessages,
  useSession,
} from "@/components/session/store";
import { newSession } from "@/components/sessions/actions";
import { OriginBar } from "@/components/sub-agents/origin-bar";
import { SubAgentsPanel } from "@/components/sub-agents/sub-agents-panel";
import { WatchingNote } from "@/components/team/watching-note";
import { Button } from "@/components/ui/button";
import { lazyComponent } from "@/components/ui/lazy";
import { EmptyState, Loading } from "@/components/ui/states";
import { ChatHeader } from "./chat-header";
import { PlanPanel } from "./plan-panel";
import { RedoBar } from "./redo-bar";
import { Welcome } from "./welcome";

const Conversation = lazyComponent(async () => (await import("./log/conversation")).Conversation, null);
// A link to a session fetches the code while the session is on its way. Rendering tries again if this fails.
if (openSessionId() !== null) Conversation.preload().catch(() => {});

export function ChatPane(): ReactNode {
  const gone = useOpenSession(({ status }) => status === "missing" || status === "deleted" || status === "failed");
  return (
    <section aria-label={t("Chat")} className="flex h-full min-h-0 flex-col bg-canvas">
      <ChatHeader />
      <OriginBar />
      <div className="relative flex min-h-0 flex-1 flex-col">
        <Conversation />
        {gone ? <Unavailable /> : <Placeholder />}
        <TypingNote />
      </div>
      {!gone && (
        <div className="mx-auto flex w-full max-w-3xl shrink-0 flex-col gap-2 px-3 pb-3">
          <RedoBar />
          <SubAgentsPanel />
          <PlanPanel />
          {can("run") ? <Composer /> : <WatchingNote />}
        </div>
      )}
    </section>
  );
}

/** Covers the conversation while there is none. */
function Placeholder(): ReactNode {
  const loading = useOpenSession(({ status }) => status === "loading");
  const hasTurns = useSession((session) => session !== null && session.head.turnCount > 0);
  if (usePendingMessages().length > 0 || hasTurns) return null;
  return <div className="absolute inset-0 overflow-y-auto">{loading ? <Loading /> : <Welcome />}</div>;
}

/** It leaves the conversation in sight if that still holds a message that was never sent. */
function Unavailable(): ReactNode {
  const { status, error } = useOpenSession();
  return (
    <div role="alert" className={usePendingMessages().length > 0 ? "flex-1" : "absolute inset-0"}>
      {status === "failed" ? (
        <EmptyState icon={CircleAlert} title={t("This session could not be opened")} description={error ?? undefined}>
          <Button onClick={reloadSession}>{t("Try again")}</Button>
        </EmptyState>
      ) : (
        <EmptyState
          icon={MessageSquareOff}
          title={status === "deleted" ? t("This session was deleted") : t("This session does not exist")}
          description={status === "missing" ? t("It may have been deleted, or the link may be incomplete.") : undefined}
        >
          <Button variant="primary" onClick={newSession}>
            {t("Start a new session")}
          </Button>
        </EmptyState>
      )}
    </div>
  );
}
