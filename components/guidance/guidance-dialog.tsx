import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Checkbox, Field, Input, Textarea } from "@/components/ui/fields";
import { textOf } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import type { GuidanceEntry, GuidanceKind } from "@/lib/guidance";

interface GuidanceDialogProps {
  kind: GuidanceKind;
  /** Absent for a new one. */
  entry?: GuidanceEntry;
  onClose(): void;
}

export function GuidanceDialog({ kind, entry, onClose }: GuidanceDialogProps): ReactNode {
  function save(form: FormData): Promise<void> {
    const groupIds = textOf(form, "groups")
      .split(/[,，]/)
      .filter((group) => group.trim());
    const fields = {
      description: textOf(form, "description"),
      body: textOf(form, "body"),
      groupIds,
      enabled: form.has("enabled"),
    };
    return api.guidance.save.mutate({ kind, id: textOf(form, "id"), fields, create: !entry });
  }

  return (
    <FormDialog
      size="md"
      title={entry ? t("Edit {name}", { name: entry.id }) : kind === "rule" ? t("New rule") : t("New skill")}
      guarded
      onSave={save}
      onClose={onClose}
    >
      <div className="grid gap-3 sm:grid-cols-2">
        <Field label={t("Name")}>
          <Input
            name="id"
            required
            readOnly={Boolean(entry)}
            defaultValue={entry?.id}
            placeholder={kind === "rule" ? "code-style" : "release-notes"}
          />
        </Field>
        <Field label={t("Groups")}>
          <Input
            name="groups"
            defaultValue={entry?.groupIds.join(", ")}
            placeholder={t("Optional, separated by commas")}
          />
        </Field>
      </div>
      <Field
        label={t("Description")}
        hint={kind === "skill" ? t("Say when to use it. Agents choose skills by this line.") : undefined}
      >
        <Input name="description" required={kind === "skill"} defaultValue={entry?.description} />
      </Field>
      <Field label={t("Instructions")}>
        <Textarea name="body" required rows={10} defaultValue={entry?.body} className="font-mono" />
      </Field>
      <Checkbox name="enabled" label={t("Give it to agents")} defaultChecked={entry?.enabled ?? true} />
    </FormDialog>
  );
}
