import { Columns3 } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { titleOf } from "@/components/sessions/list";
import { showComparison } from "./actions";

/** Heads the sessions of one comparison in the session list. */
export function ComparisonRow({ id, title, count }: { id: string; title: string; count: number }): ReactNode {
  return (
    <div className="mx-1.5 mb-px">
      <button
        type="button"
        data-row
        onClick={() => showComparison(id)}
        className="block w-full rounded-md px-2 py-1.5 text-left hover:bg-hover"
      >
        <span className="block truncate font-medium">{titleOf({ title })}</span>
        <span className="mt-0.5 flex items-center gap-1 text-muted text-xs">
          <Columns3 className="size-3" aria-hidden />
          {t("Compare {count} agents", { count })}
        </span>
      </button>
    </div>
  );
}
