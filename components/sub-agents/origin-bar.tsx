import { Columns3, CornerLeftUp, FileDiff } from "lucide-react";
import type { ReactNode } from "react";
import { showComparison, showCopy } from "@/components/compare/actions";
import { t } from "@/components/i18n";
import { useSession } from "@/components/session/store";
import { showSession } from "@/components/sessions/actions";
import { titleOf, useSessionList } from "@/components/sessions/list";
import { Button } from "@/components/ui/button";

/** Leads from a sub-agent to its parent, and from a session in a copy to its changes. */
export function OriginBar(): ReactNode {
  const head = useSession((session) => session?.head);
  const parent = useSessionList(({ sessions }) => sessions?.find(({ id }) => id === head?.parentId));
  if (!head || (!parent && head.ownFolder !== "copy")) return null;
  const { id, comparisonId } = head;
  return (
    <div className="flex min-h-8 shrink-0 items-center gap-2 border-b bg-panel px-2 text-muted text-xs">
      {parent ? (
        <button
          type="button"
          onClick={() => showSession(parent)}
          className="mr-auto flex h-7 min-w-0 items-center gap-1.5 rounded-md px-2 hover:bg-hover hover:text-fg"
        >
          <CornerLeftUp className="size-3.5 shrink-0" aria-hidden />
          <span className="truncate">{t("Sub-agent of {title}", { title: titleOf(parent) })}</span>
        </button>
      ) : (
        <span className="mr-auto truncate px-2">{t("This session works in a copy")}</span>
      )}
      {comparisonId ? (
        <Button size="sm" variant="ghost" icon={Columns3} onClick={() => showComparison(comparisonId)}>
          {t("Compare")}
        </Button>
      ) : (
        head.ownFolder === "copy" && (
          <Button size="sm" variant="ghost" icon={FileDiff} onClick={() => showCopy(id)}>
            {t("Changes")}
          </Button>
        )
      )}
    </div>
  );
}
