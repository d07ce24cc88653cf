import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import { trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { confirm, Dialog } from "@/components/ui/dialog";
import { Checkbox, Field, Input, Textarea } from "@/components/ui/fields";
import { Callout } from "@/components/ui/states";
import type { GuidanceEntry, GuidanceKind } from "@/lib/guidance";

interface GuidanceDialogProps {
  kind: GuidanceKind;
  /** Absent for a new one. */
  entry?: GuidanceEntry;
  onClose(): void;
}

export function GuidanceDialog({ kind, entry, onClose }: GuidanceDialogProps): ReactNode {
  const formId = useId();
  const [changed, setChanged] = useState(false);
  const save = useMutation(trpc.guidance.save.mutationOptions({ onSuccess: () => onClose() }));

  function submit(form: FormData): void {
    const text = (name: string): string => String(form.get(name) ?? "").trim();
    const groupIds = text("groups")
      .split(/[,，]/)
      .filter((group) => group.trim());
    const fields = { description: text("description"), body: text("body"), groupIds, enabled: form.has("enabled") };
    save.mutate({ kind, id: text("id"), fields, create: !entry });
  }

  async function leave(): Promise<void> {
    if (!changed || (await confirm({ title: t("Discard your changes?"), action: t("Discard"), danger: true })))
      onClose();
  }

  return (
    <Dialog
      size="md"
      title={entry ? t("Edit {name}", { name: entry.id }) : kind === "rule" ? t("New rule") : t("New skill")}
      onClose={leave}
      footer={
        <>
          <Button onClick={leave}>{t("Cancel")}</Button>
          <Button variant="primary" type="submit" form={formId} busy={save.isPending}>
            {t("Save")}
          </Button>
        </>
      }
    >
      <form
        id={formId}
        className="grid grid-cols-1 gap-3"
        onChange={() => setChanged(true)}
        onSubmit={(event) => {
          event.preventDefault();
          submit(new FormData(event.currentTarget));
        }}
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
        {save.error && <Callout tone="danger">{save.error.message}</Callout>}
      </form>
    </Dialog>
  );
}
