import clsx from "clsx";
import { Archive, CircleAlert, Ellipsis, GitBranch, Hand } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { boot } from "@/components/api/boot";
import { formatAge } from "@/components/chat/format";
import { useBackend } from "@/components/chat/use-backend";
import { t } from "@/components/i18n";
import { sessionUrl, useSessionId } from "@/components/shell/route";
import { IconButton } from "@/components/ui/button";
import { ContextMenu, Menu } from "@/components/ui/menu";
import { Spinner } from "@/components/ui/states";
import type { SessionSummary } from "@/lib/session/types";
import { deleteSession, sessionMenuItems, showSession } from "./actions";
import { useUnseen } from "./attention";
import { titleOf } from "./list";
import { TitleInput } from "./title-input";

interface SessionRowProps {
  session: SessionSummary;
  now: number;
}

export function SessionRow({ session, now }: SessionRowProps): ReactNode {
  const open = useSessionId((id) => id === session.id);
  const unseen = useUnseen((ids) => ids.includes(session.id));
  const backend = useBackend(session.config.backend);
  const [renaming, setRenaming] = useState(false);
  const link = useRef<HTMLAnchorElement>(null);
  const items = () => sessionMenuItems(session, () => setRenaming(true));
  const inWorktree = session.workspaceId !== (boot.workspace.parentId ?? boot.workspace.id);

  return (
    <ContextMenu items={items}>
      <div className={clsx("group relative mx-1.5 mb-px rounded-md", open ? "bg-selected" : "hover:bg-hover")}>
        <a
          ref={link}
          href={sessionUrl(session.id)}
          aria-current={open ? "page" : undefined}
          className="block rounded-md px-2 py-1.5"
          onClick={(event) => {
            if (event.metaKey || event.ctrlKey || event.shiftKey) return;
            event.preventDefault();
            showSession(session);
          }}
          onKeyDown={(event) => {
            if (event.key === "F2") setRenaming(true);
            if (event.key === "Delete") void deleteSession(session);
          }}
        >
          <span className="flex items-center gap-1.5 pr-6">
            <span className={clsx("truncate", unseen ? "font-semibold" : "font-medium")}>{titleOf(session)}</span>
            {unseen && (
              <span role="img" aria-label={t("Unread")} className="size-1.5 shrink-0 rounded-full bg-accent" />
            )}
          </span>
          <span className="mt-0.5 flex items-center gap-2 whitespace-nowrap text-muted text-xs">
            <Status status={session.status} />
            {session.status === "idle" && <span className="truncate">{backend.name}</span>}
            {session.archived && <Archive role="img" aria-label={t("Archived")} className="size-3 shrink-0" />}
            {inWorktree && (
              <span className="flex items-center gap-1">
                <GitBranch className="size-3" aria-hidden />
                {t("Worktree")}
              </span>
            )}
            <span className="ml-auto">{formatAge(session.activeAt, now)}</span>
          </span>
        </a>
        <Menu items={items} align="end">
          <IconButton
            icon={Ellipsis}
            size="sm"
            label={t("Actions for {title}", { title: titleOf(session) })}
            className="absolute top-1 right-1 opacity-0 pointer-coarse:opacity-100 focus-visible:opacity-100 group-hover:opacity-100 aria-expanded:opacity-100"
          />
        </Menu>
        {renaming && (
          <div className="absolute inset-x-0 top-0">
            <TitleInput
              session={session}
              onDone={(byKey) => {
                setRenaming(false);
                if (byKey) link.current?.focus();
              }}
            />
          </div>
        )}
      </div>
    </ContextMenu>
  );
}

const STATUSES = {
  working: { text: t("Working"), ink: "text-accent", icon: <Spinner className="size-3!" /> },
  waiting: { text: t("Needs your answer"), ink: "text-warning", icon: <Hand className="size-3" aria-hidden /> },
  failed: { text: t("Failed"), ink: "text-danger", icon: <CircleAlert className="size-3" aria-hidden /> },
};

function Status({ status }: Pick<SessionSummary, "status">): ReactNode {
  if (status === "idle") return null;
  const { text, ink, icon } = STATUSES[status];
  return (
    <span className={clsx("flex items-center gap-1", ink)}>
      {icon}
      {text}
    </span>
  );
}
