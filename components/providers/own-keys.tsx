import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { confirm } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/fields";
import { textOf } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { SettingsSection } from "@/components/ui/sections";
import { Badge, Callout, Unanswered } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import type { OwnKeySlot } from "@/server/providers/types";
import { reloadProviders } from "./overview";

export function OwnKeysSettings(): ReactNode {
  const { data, error } = useQuery(trpc.providers.ownKeys.list.queryOptions());
  if (error || !data) return <Unanswered error={error} />;
  return (
    <SettingsSection
      title={t("Your keys")}
      description={t("Your own key pays for your turns in place of the team's. It is never shown again, to anyone.")}
    >
      {data.map((slot) => (
        <KeyRow key={slot.id} slot={slot} />
      ))}
    </SettingsSection>
  );
}

function KeyRow({ slot }: { slot: OwnKeySlot }): ReactNode {
  const { id, name, origin, hasOwnKey, hasTeamKey, problem } = slot;
  const [editing, setEditing] = useState(false);

  async function remove(): Promise<void> {
    const title = t("Remove your key for {name}?", { name });
    const description = hasTeamKey ? t("Your turns will use the team's key.") : t("You will lose its models.");
    if (!(await confirm({ title, description, action: t("Remove"), danger: true }))) return;
    await api.providers.ownKeys.remove.mutate({ id });
    await reloadProviders();
  }

  return (
    <article aria-label={name} className="grid grid-cols-1 gap-3 rounded-lg border p-3">
      <div className="flex items-center gap-1">
        <div className="min-w-0 flex-1">
          <div className="flex items-center gap-2">
            <h4 className="truncate font-medium">{name}</h4>
            {hasOwnKey ? <Badge tone="success">{t("Your key")}</Badge> : hasTeamKey && <Badge>{t("Team key")}</Badge>}
          </div>
          <p className="truncate font-mono text-muted text-xs">{origin}</p>
        </div>
        <Button size="sm" onClick={() => setEditing(true)}>
          {hasOwnKey ? t("Replace key") : t("Add key")}
        </Button>
        {hasOwnKey && <IconButton icon={Trash2} label={t("Remove")} onClick={() => remove().catch(reportError)} />}
      </div>
      {problem && <Callout tone="danger">{problem}</Callout>}
      {editing && (
        <FormDialog
          title={t("Your key for {name}", { name })}
          onClose={() => setEditing(false)}
          onSave={(form) =>
            api.providers.ownKeys.save.mutate({ id, apiKey: textOf(form, "key") }).then(reloadProviders)
          }
        >
          <Field
            label={t("API key")}
            hint={t("It is tested before it is saved, and sent only to {origin}.", { origin })}
          >
            <Input name="key" type="password" required />
          </Field>
        </FormDialog>
      )}
    </article>
  );
}
