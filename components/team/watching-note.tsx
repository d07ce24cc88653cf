import { Eye } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "@/components/i18n";

/** Stands where the message box would be. */
export function WatchingNote(): ReactNode {
  return (
    <p className="flex items-center justify-center gap-2 rounded-xl border bg-panel px-3 py-2.5 text-muted text-xs">
      <Eye className="size-3.5 shrink-0" aria-hidden />
      {t("You can watch, but not send messages or change anything.")}
    </p>
  );
}
