import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { Badge } from "@/components/ui/states";
import type { ReviewedFile } from "@/lib/review/types";
import { CAUTIONS } from "./cautions";

/** How far a file's review has come, or the size of its change. */
export function FileState({ file: { state, change, added, removed, caution } }: { file: ReviewedFile }): ReactNode {
  if (state === "kept") return <Badge tone="success">{t("Kept")}</Badge>;
  if (state === "reverted") return <Badge>{t("Reverted")}</Badge>;
  return (
    <span className="flex shrink-0 items-center gap-1.5 text-xs tabular-nums">
      {caution && (
        <span role="img" aria-label={CAUTIONS[caution]} title={CAUTIONS[caution]}>
          <TriangleAlert className="size-3.5 text-warning" aria-hidden />
        </span>
      )}
      {change !== "modify" && <span className="text-muted">{change === "create" ? t("Added") : t("Deleted")}</span>}
      {added > 0 && <span className="text-success">+{added}</span>}
      {removed > 0 && <span className="text-danger">−{removed}</span>}
    </span>
  );
}
