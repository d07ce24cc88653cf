import { type ReactNode, useState } from "react";
import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { showDialog } from "@/components/ui/dialog";
import { Checkbox, Field, Input, Select, Textarea } from "@/components/ui/fields";
import { textOf } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import type { Schedule, Timing } from "@/lib/automation/schema";
import { AgentFields } from "./agent-fields";

export function editSchedule(id?: string, initial?: Schedule): Promise<void> {
  return showDialog((close) => <ScheduleDialog id={id} initial={initial} onClose={close} />);
}

function timingOf(kind: Timing["kind"], form: FormData): Timing {
  if (kind === "cron") return { kind, expr: textOf(form, "expr"), timezone: textOf(form, "timezone") };
  return kind === "once"
    ? { kind, at: new Date(textOf(form, "at")).toISOString() }
    : { kind, every_minutes: Number(form.get("minutes")) };
}

/** As a datetime-local box takes it: the browser's own time, with no zone. */
function localMoment(iso: string): string {
  const at = new Date(iso);
  return new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function ScheduleDialog({ id, initial, onClose }: { id?: string; initial?: Schedule; onClose(): void }): ReactNode {
  const timing = initial?.timing ?? {
    kind: "cron",
    expr: "0 9 * * 1-5",
    timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
  const [kind, setKind] = useState(timing.kind);
  const [agent, setAgent] = useState({ agent_type: initial?.agent_type ?? "main", mode: initial?.mode ?? "ask" });

  function save(form: FormData): Promise<string> {
    const plan: Schedule = {
      ...agent,
      kind: "schedule",
      name: textOf(form, "name"),
      prompt: textOf(form, "prompt"),
      timing: timingOf(kind, form),
      enabled: form.has("enabled"),
      visibility: form.has("silent") ? "silent" : "hidden",
    };
    return api.automations.save.mutate({ workspaceId, id, plan });
  }

  return (
    <FormDialog
      title={initial ? t("Edit {name}", { name: initial.name }) : t("New schedule")}
      onSave={save}
      onClose={onClose}
    >
      <Field label={t("Name")}>
        <Input name="name" required defaultValue={initial?.name} />
      </Field>
      <Field label={t("Message")}>
        <Textarea name="prompt" required rows={4} defaultValue={initial?.prompt} />
      </Field>
      <AgentFields value={agent} onChange={(change) => setAgent({ ...agent, ...change })} />
      <Field label={t("When")} hint={t("If the server was down at the time, it runs once at the next start.")}>
        <Select value={kind} onChange={(event) => setKind(event.target.value as Timing["kind"])}>
          <option value="cron">{t("By a cron expression")}</option>
          <option value="interval">{t("At an interval")}</option>
          <option value="once">{t("Once")}</option>
        </Select>
      </Field>
      {kind === "cron" && (
        <div className="grid grid-cols-2 gap-3">
          <Field label={t("Cron expression")}>
            <Input
              name="expr"
              required
              className="font-mono"
              defaultValue={timing.kind === "cron" ? timing.expr : ""}
            />
          </Field>
          <Field label={t("Time zone")}>
            <Input name="timezone" required defaultValue={timing.kind === "cron" ? timing.timezone : "UTC"} />
          </Field>
        </div>
      )}
      {kind === "interval" && (
        <Field label={t("Minutes between runs")}>
          <Input
            name="minutes"
            type="number"
            required
            min={1}
            defaultValue={timing.kind === "interval" ? timing.every_minutes : 60}
          />
        </Field>
      )}
      {kind === "once" && (
        <Field label={t("Date and time")}>
          <Input
            name="at"
            type="datetime-local"
            required
            defaultValue={timing.kind === "once" ? localMoment(timing.at) : ""}
          />
        </Field>
      )}
      <Checkbox
        name="silent"
        label={t("Keep the message out of the session's history")}
        defaultChecked={initial?.visibility === "silent"}
      />
      <Checkbox name="enabled" label={t("On")} defaultChecked={initial?.enabled ?? true} />
    </FormDialog>
  );
}
