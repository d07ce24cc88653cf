import { useMutation } from "@tanstack/react-query";
import { ChevronDown, ChevronRight, Pencil, PlugZap, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { confirm } from "@/components/ui/dialog";
import { Badge, Callout } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import { ModelTable } from "./model-table";
import { type KindInfo, type ProviderInfo, reloadProviders } from "./overview";
import { ProviderForm } from "./provider-form";

export function ProviderCard({ provider, kinds }: { provider: ProviderInfo; kinds: KindInfo[] }): ReactNode {
  const { id, name, url, source, models } = provider;
  const [open, setOpen] = useState<"models" | "form" | null>(null);
  const toggle = (panel: typeof open): void => setOpen(open === panel ? null : panel);
  const test = useMutation(trpc.providers.refresh.mutationOptions({ onSuccess: reloadProviders }));
  const problem = test.error?.message ?? provider.problem;

  async function remove(): Promise<void> {
    const description = t("Its key is deleted. Sessions that use its models will need another.");
    if (!(await confirm({ title: t("Remove {name}?", { name }), description, action: t("Remove"), danger: true })))
      return;
    await api.providers.remove.mutate({ id });
    await reloadProviders();
  }

  return (
    <article aria-label={name} className="grid grid-cols-1 gap-3 rounded-lg border p-3">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <div className="min-w-0 flex-1 basis-44">
          <div className="flex items-center gap-2">
            <h4 className="truncate font-medium">{name}</h4>
            {source === "variables" && <Badge>{t("From variables")}</Badge>}
            <span role="status" className="flex">
              {test.isSuccess && <Badge tone="success">{t("Connected")}</Badge>}
            </span>
          </div>
          <p className="truncate font-mono text-muted text-xs" title={url}>
            {url}
          </p>
        </div>
        <div className="flex items-center gap-1">
          <Button
            size="sm"
            variant="ghost"
            icon={open === "models" ? ChevronDown : ChevronRight}
            aria-expanded={open === "models"}
            onClick={() => toggle("models")}
          >
            {t("Models ({count})", { count: models.length })}
          </Button>
          <Button size="sm" icon={PlugZap} busy={test.isPending} onClick={() => test.mutate({ id })}>
            {t("Test")}
          </Button>
          <IconButton icon={Pencil} label={t("Edit")} pressed={open === "form"} onClick={() => toggle("form")} />
          {source === "settings" && (
            <IconButton icon={Trash2} label={t("Remove")} onClick={() => remove().catch(reportError)} />
          )}
        </div>
      </div>
      {problem && <Callout tone="danger">{problem}</Callout>}
      {open === "models" && <ModelTable providerId={id} />}
      {open === "form" && (
        <ProviderForm
          kinds={kinds}
          editing={provider}
          onClose={() => {
            test.reset();
            setOpen(null);
          }}
        />
      )}
    </article>
  );
}
