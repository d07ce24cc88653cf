import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { closeView } from "@/components/editor/open";
import { t } from "@/components/i18n";
import { confirm, showDialog } from "@/components/ui/dialog";
import { Field, Textarea } from "@/components/ui/fields";
import { textOf } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import type { Automation } from "@/lib/automation/types";
import { editSchedule } from "./schedule-dialog";

// The graph library is large, so whatever draws one loads on demand.

export async function showRuns(automation: Automation): Promise<void> {
  (await import("./runs-tab")).openRuns(automation);
}

export async function newWorkflow(): Promise<void> {
  await (await import("./workflow-dialog")).editWorkflow();
}

export async function edit({ id, plan }: Automation): Promise<void> {
  await (plan.kind === "schedule"
    ? editSchedule(id, plan)
    : (await import("./workflow-dialog")).editWorkflow(id, plan));
}

export async function runNow(automation: Automation): Promise<void> {
  const { id, plan } = automation;
  const start = (input: string): Promise<void> =>
    api.automations.runNow.mutate({ workspaceId, id, input }).then(() => showRuns(automation));
  if (plan.kind === "schedule") return start("");
  await showDialog<void>((close) => (
    <FormDialog title={plan.name} action={t("Run")} onSave={(form) => start(textOf(form, "input"))} onClose={close}>
      <Field label={t("What should it work on?")}>
        <Textarea name="input" rows={5} />
      </Field>
    </FormDialog>
  ));
}

export async function remove({ id, plan: { name } }: Automation): Promise<void> {
  const description = t("Its run history goes with it. Its sessions stay.");
  if (!(await confirm({ title: t("Delete {name}?", { name }), description, action: t("Delete"), danger: true })))
    return;
  closeView(`automation:${id}`);
  await api.automations.remove.mutate({ workspaceId, id });
}
