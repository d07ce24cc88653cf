import { Columns3, Ellipsis, GitBranchPlus, History, RotateCcw, SquarePen, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { create } from "zustand";
import { can } from "@/components/api/boot";
import { startComparison } from "@/components/compare/actions";
import { focusComposer } from "@/components/composer/draft";
import { t } from "@/components/i18n";
import { SessionCompany } from "@/components/presence/company";
import { useOpenSession, useSession } from "@/components/session/store";
import { NEW_SESSION_KEYS, newSession, sessionMenuItems } from "@/components/sessions/actions";
import { useUnseen } from "@/components/sessions/attention";
import { titleOf } from "@/components/sessions/list";
import { TitleInput } from "@/components/sessions/title-input";
import { showSidebar } from "@/components/shell/layout";
import { ShareButton } from "@/components/team/share";
import { IconButton } from "@/components/ui/button";
import { Menu, type MenuItem } from "@/components/ui/menu";
import { Badge } from "@/components/ui/states";
import { newWorktreeSession } from "@/components/workspaces/actions";
import { canRetry, lastFinishedTurn, retryLastTurn, undoLastTurn } from "./turn-actions";

/** The id of the session whose title is being edited in the header. */
export const useRenaming = create<string | null>(() => null);

export function ChatHeader(): ReactNode {
  const head = useSession((session) => session?.head);
  const isNew = useOpenSession(({ status }) => status === "new");
  const renaming = useRenaming((id) => id === head?.id);
  const hasUnseen = useUnseen((ids) => ids.length > 0);
  const startRename = (): void => useRenaming.setState(head?.id ?? null, true);

  const items = (): MenuItem[] => [
    { needs: "run", label: t("New session in a worktree"), icon: GitBranchPlus, run: newWorktreeSession },
    { needs: "run", label: t("Send one prompt to several agents"), icon: Columns3, run: startComparison },
    "separator",
    {
      needs: "run",
      label: t("Retry last turn"),
      icon: RotateCcw,
      disabled: !canRetry(lastFinishedTurn()),
      run: retryLastTurn,
    },
    { needs: "run", label: t("Undo last turn"), icon: Undo2, disabled: !lastFinishedTurn(), run: undoLastTurn },
    ...(head ? ["separator" as const, ...sessionMenuItems(head, startRename)] : []),
  ];

  return (
    <div className="flex h-9 shrink-0 items-center gap-0.5 border-b pr-1.5 pl-2 pointer-coarse:h-11">
      {head && renaming ? (
        <TitleInput
          session={head}
          onDone={(byKey) => {
            useRenaming.setState(null, true);
            if (byKey) focusComposer();
          }}
        />
      ) : (
        <div className="mr-auto flex min-w-0 items-center gap-1">
          {head && (
            <h2 className="flex min-w-0 font-medium">
              <button
                type="button"
                title={t("Rename")}
                disabled={!can("edit")}
                onClick={startRename}
                className="truncate rounded-md px-2 py-1 hover:bg-hover"
              >
                {titleOf(head)}
              </button>
            </h2>
          )}
          {isNew && <h2 className="px-2 font-medium text-muted">{t("New session")}</h2>}
          {head?.archived && <Badge>{t("Archived")}</Badge>}
        </div>
      )}
      <SessionCompany />
      {head && <ShareButton sessionId={head.id} />}
      <IconButton needs="run" icon={SquarePen} label={t("New session")} keys={NEW_SESSION_KEYS} onClick={newSession} />
      <span className="relative flex">
        <IconButton icon={History} label={t("Session history")} onClick={() => showSidebar("sessions")} />
        {hasUnseen && <span className="pointer-events-none absolute top-1 right-1 size-1.5 rounded-full bg-accent" />}
      </span>
      <Menu items={items} align="end">
        <IconButton icon={Ellipsis} label={t("Session actions")} />
      </Menu>
    </div>
  );
}
