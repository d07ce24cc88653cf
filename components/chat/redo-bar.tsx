import { Redo2 } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { useBusy, useSession } from "@/components/session/store";
import { Button } from "@/components/ui/button";
import { redo } from "./turn-actions";
import { useBackend } from "./use-backend";

export function RedoBar(): ReactNode {
  const count = useSession((session) => session?.head.redoCount ?? 0);
  const backend = useBackend(useSession((session) => session?.head.config.backend ?? ""));
  const busy = useBusy();
  if (count === 0) return null;
  return (
    <div role="status" className="flex items-center gap-1.5 rounded-lg border bg-panel py-1.5 pr-1.5 pl-3">
      <div className="mr-auto min-w-0">
        <p className="font-medium">{count === 1 ? t("1 turn undone") : t("{count} turns undone", { count })}</p>
        {!backend.rewinds && (
          <p className="text-muted text-xs">
            {t("{name} cannot forget a turn, so it starts afresh from the kept history.", { name: backend.name })}
          </p>
        )}
      </div>
      {count > 1 && (
        <Button needs="run" size="sm" variant="ghost" disabled={busy} onClick={() => redo(true)}>
          {t("Redo all")}
        </Button>
      )}
      <Button needs="run" size="sm" icon={Redo2} disabled={busy} onClick={() => redo(false)}>
        {t("Redo")}
      </Button>
    </div>
  );
}
