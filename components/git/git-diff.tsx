import { useQuery } from "@tanstack/react-query";
import { Check, FileText, GitCompare, Minus, Plus, Undo2 } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { create } from "zustand";
import { workspaceId } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import { openFile, openView } from "@/components/editor/open";
import { t } from "@/components/i18n";
import { DiffBody, DiffHeader } from "@/components/review/diff-editor";
import { useRefetchOnChange } from "@/components/review/use-refetch";
import { Button, IconButton } from "@/components/ui/button";
import { Badge, EmptyState } from "@/components/ui/states";
import { nameOf } from "@/lib/files";
import type { GitChange } from "@/lib/git/types";
import type { DiffArea } from "@/server/git/contents";
import { discard, stage, unstage } from "./actions";
import { useGitStatus } from "./status";

export const useShownChange = create<{ area: DiffArea; path: string } | null>(() => null);

/** One tab shows whichever change was chosen last. */
export function openGitDiff(change: { area: DiffArea; path: string }): void {
  useShownChange.setState(change, true);
  const name = nameOf(change.path.replace(/\/$/, ""));
  openView({ id: "git-diff", title: t("{name} (changes)", { name }), icon: GitCompare, component: GitDiff });
}

function GitDiff(): ReactNode {
  const shown = useShownChange();
  const status = useGitStatus();
  if (!shown || status?.state !== "repository") return null;
  // Staging moves a change to the other list, and the tab goes with it.
  for (const area of [shown.area, "unstaged", "staged"] as const) {
    const change = status[area].find(({ path }) => path === shown.path);
    if (change) return <ChangeDiff key={`${area}/${change.path}`} area={area} change={change} />;
  }
  return <EmptyState icon={Check} title={t("No changes in {path}", { path: shown.path })} />;
}

function ChangeDiff({ area, change }: { area: DiffArea; change: GitChange }): ReactNode {
  const { path, from, mark } = change;
  const { data, error, refetch } = useQuery(
    trpc.git.diff.queryOptions({ workspaceId, area, path, from }, { gcTime: 0 }),
  );
  useRefetchOnChange(refetch, path);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each new status brings a new `change`
  useEffect(() => void refetch({ cancelRefetch: false }), [change, refetch]);
  return (
    <section aria-label={t("Changes in {path}", { path })} className="flex h-full min-h-0 flex-col">
      <DiffHeader path={path} note={<Badge>{area === "staged" ? t("Staged") : t("Not staged")}</Badge>}>
        {mark !== "deleted" && <IconButton icon={FileText} label={t("Open file")} onClick={() => openFile(path)} />}
        {area === "staged" ? (
          <Button size="sm" icon={Minus} onClick={() => unstage([path])}>
            {t("Unstage")}
          </Button>
        ) : (
          <>
            <Button size="sm" icon={Undo2} onClick={() => discard([change])}>
              {t("Discard")}
            </Button>
            <Button size="sm" icon={Plus} onClick={() => stage([path])}>
              {t("Stage")}
            </Button>
          </>
        )}
      </DiffHeader>
      <DiffBody path={path} text={data} error={error?.message} />
    </section>
  );
}
