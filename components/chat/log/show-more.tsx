import type { ReactNode } from "react";
import { t } from "@/components/i18n";

export function ShowMore({ expanded, onToggle }: { expanded: boolean; onToggle(): void }): ReactNode {
  return (
    <button type="button" aria-expanded={expanded} onClick={onToggle} className="mt-1 font-medium text-accent text-xs">
      {expanded ? t("Show less") : t("Show more")}
    </button>
  );
}
