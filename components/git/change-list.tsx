import clsx from "clsx";
import { Check, FileText, Minus, Plus, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { VList } from "virtua";
import { openFile } from "@/components/editor/open";
import { MARKS } from "@/components/files/git-marks";
import { t } from "@/components/i18n";
import { IconButton } from "@/components/ui/button";
import type { GitChange, RepositoryStatus } from "@/lib/git/types";
import type { DiffArea } from "@/server/git/contents";
import { discard, stage, unstage } from "./actions";
import { ChangeRow, GroupHeader } from "./change-row";
import { openGitDiff, useShownChange } from "./git-diff";

const AREAS: [DiffArea, string][] = [
  ["conflicts", t("Conflicts")],
  ["staged", t("Staged changes")],
  ["unstaged", t("Changes")],
];

type Row = { area: DiffArea; title: string } | { area: DiffArea; change: GitChange };

export function ChangeList({ status }: { status: RepositoryStatus }): ReactNode {
  const rows = AREAS.flatMap(([area, title]): Row[] =>
    status[area].length === 0 ? [] : [{ area, title }, ...status[area].map((change) => ({ area, change }))],
  );
  return (
    <VList data={rows} className="min-h-0 flex-1">
      {(row) =>
        "change" in row ? (
          <Change key={`${row.area}/${row.change.path}`} {...row} />
        ) : (
          <GroupHeader key={row.area} title={row.title} count={status[row.area].length}>
            {row.area === "staged" && (
              <IconButton size="sm" icon={Minus} needs="run" label={t("Unstage all")} onClick={() => unstage(null)} />
            )}
            {row.area === "unstaged" && (
              <>
                <IconButton
                  size="sm"
                  icon={Undo2}
                  needs="run"
                  label={t("Discard all")}
                  onClick={() => discard(status.unstaged)}
                />
                <IconButton size="sm" icon={Plus} needs="run" label={t("Stage all")} onClick={() => stage(null)} />
              </>
            )}
          </GroupHeader>
        )
      }
    </VList>
  );
}

function Change({ area, change }: { area: DiffArea; change: GitChange }): ReactNode {
  const { path, mark } = change;
  const selected = useShownChange((shown) => shown?.area === area && shown.path === path);
  const { letter, color, label } = MARKS[mark];
  const actions = (
    <>
      {mark !== "deleted" && !path.endsWith("/") && (
        <IconButton size="sm" icon={FileText} label={t("Open file")} onClick={() => openFile(path)} />
      )}
      {area === "conflicts" && (
        <IconButton size="sm" icon={Check} needs="run" label={t("Mark as resolved")} onClick={() => stage([path])} />
      )}
      {area === "staged" && (
        <IconButton size="sm" icon={Minus} needs="run" label={t("Unstage")} onClick={() => unstage([path])} />
      )}
      {area === "unstaged" && (
        <>
          <IconButton size="sm" icon={Undo2} needs="run" label={t("Discard")} onClick={() => discard([change])} />
          <IconButton size="sm" icon={Plus} needs="run" label={t("Stage")} onClick={() => stage([path])} />
        </>
      )}
    </>
  );
  return (
    <ChangeRow
      path={path}
      selected={selected}
      actions={actions}
      onOpen={() => (area === "conflicts" ? openFile(path) : openGitDiff({ area, path }))}
    >
      <span
        role="img"
        aria-label={label}
        title={label}
        className={clsx("w-3 shrink-0 text-center font-semibold text-xs", color)}
      >
        {letter}
      </span>
    </ChangeRow>
  );
}
