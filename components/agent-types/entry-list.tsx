import { Copy, Pencil, RefreshCw, RotateCcw, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { Badge, Callout } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import { confirmed, refreshOverview, type TypeEntry } from "./overview";

interface EntryRowProps {
  kind: "types" | "templates";
  entry: Pick<TypeEntry, "name" | "origin" | "users">;
  description: string;
  facts: (string | null | false)[];
  onEdit(): void;
  onCopy(): void;
}

/** One agent type or template in its list. */
export function EntryRow({
  kind,
  entry: { name, origin, users },
  description,
  facts,
  onEdit,
  onCopy,
}: EntryRowProps): ReactNode {
  const remove = kind === "types" ? api.agentTypes.deleteType : api.agentTypes.deleteTemplate;
  return (
    <li className="flex items-center gap-0.5 py-2.5 pr-2 pl-3">
      <div className="mr-2 grid min-w-0 flex-1 gap-0.5">
        <p className="flex flex-wrap items-center gap-1.5">
          <span className="font-medium">{name}</span>
          {origin !== "shipped" && <Badge tone="accent">{origin === "own" ? t("Yours") : t("Edited")}</Badge>}
          {facts.map((fact) => fact && <Badge key={fact}>{fact}</Badge>)}
        </p>
        {description && <p className="text-muted text-xs">{description}</p>}
        {users.length > 0 && <p className="text-faint text-xs">{t("Used by {users}", { users: users.join(", ") })}</p>}
      </div>
      {origin === "edited" && (
        <IconButton
          icon={RotateCcw}
          label={t("Reset {name}", { name })}
          onClick={() =>
            confirmed(t("Reset {name} to the shipped version?", { name }), t("Reset"), () =>
              api.agentTypes.reset.mutate({ kind, name }),
            )
          }
        />
      )}
      <IconButton icon={Pencil} label={t("Edit {name}", { name })} onClick={onEdit} />
      <IconButton icon={Copy} label={t("Duplicate {name}", { name })} onClick={onCopy} />
      <IconButton
        icon={Trash2}
        label={t("Delete {name}", { name })}
        disabled={users.length > 0}
        onClick={() => confirmed(t("Delete {name}?", { name }), t("Delete"), () => remove.mutate({ name }))}
      />
    </li>
  );
}

export function ReloadButton(): ReactNode {
  return (
    <Button
      size="sm"
      variant="ghost"
      icon={RefreshCw}
      onClick={() => api.agentTypes.reload.mutate().catch(reportError).then(refreshOverview)}
    >
      {t("Reload files")}
    </Button>
  );
}

export function ConfigProblem({ problem }: { problem: string | null }): ReactNode {
  return (
    problem && <Callout tone="danger">{t("The last good configuration is in use. {problem}", { problem })}</Callout>
  );
}
