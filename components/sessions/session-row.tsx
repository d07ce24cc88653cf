import clsx from "clsx";
import { Archive, Ellipsis, GitBranch } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { boot } from "@/components/api/boot";
import { useBackend } from "@/components/chat/use-backend";
import { t } from "@/components/i18n";
import { sessionUrl, useSessionId } from "@/components/shell/route";
import { IconButton } from "@/components/ui/button";
import { formatAge, formatCost } from "@/components/ui/format";
import { ContextMenu, Menu } from "@/components/ui/menu";
import type { SessionSummary } from "@/lib/session/types";
import { deleteSession, sessionMenuItems, showSession } from "./actions";
import { useUnseen } from "./attention";
import { titleOf } from "./list";
import { Status } from "./status";
import { TitleInput } from "./title-input";

interface SessionRowProps {
  session: SessionSummary;
  /** How many levels it lies below the top of the list. */
  depth: number;
  now: number;
}

export function SessionRow({ session, depth, now }: SessionRowProps): ReactNode {
  const open = useSessionId((id) => id === session.id);
  const unseen = useUnseen((ids) => ids.includes(session.id));
  const backend = useBackend(session.config.backend);
  const [renaming, setRenaming] = useState(false);
  const link = useRef<HTMLAnchorElement>(null);
  const items = () => sessionMenuItems(session, () => setRenaming(true));
  const inWorktree = depth === 0 && session.workspaceId !== (boot.workspace.parentId ?? boot.workspace.id);
  const costUsd = session.task?.costUsd ?? null;

  return (
    <ContextMenu items={items}>
      <div
        className={clsx(
          "group relative mx-1.5 mb-px rounded-md",
          open ? "bg-selected" : "hover:bg-hover",
          depth > 0 &&
            "before:-left-1.5 before:absolute before:top-0 before:-bottom-px before:border-line-strong before:border-l",
          depth === 1 && "ml-6",
          depth > 1 && "ml-10",
        )}
      >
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
            <span className={clsx("truncate", unseen ? "font-semibold" : "font-medium")}>
              {depth > 0 && session.comparisonId ? backend.name : titleOf(session)}
            </span>
            {unseen && (
              <span role="img" aria-label={t("Unread")} className="size-1.5 shrink-0 rounded-full bg-accent" />
            )}
          </span>
          <span className="mt-0.5 flex items-center gap-2 whitespace-nowrap text-muted text-xs">
            <Status session={session} />
            {costUsd !== null && <span className="tabular-nums">{formatCost(costUsd)}</span>}
            {session.status === "idle" && !session.task && <span className="truncate">{backend.name}</span>}
            {session.archived && <Archive role="img" aria-label={t("Archived")} className="size-3 shrink-0" />}
            {inWorktree && (
              <span className="flex items-center gap-1">
                <GitBranch className="size-3" aria-hidden />
                {t("Worktree")}
              </span>
            )}
            {depth === 0 && <span className="ml-auto">{formatAge(session.activeAt, now)}</span>}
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
