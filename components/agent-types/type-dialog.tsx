import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { EditDialog } from "@/components/ui/edit-dialog";
import { Checkbox, Field, Input, Select, Textarea } from "@/components/ui/fields";
import { SettingsSection } from "@/components/ui/sections";
import type { Definition } from "@/lib/agent-types/definitions";
import type { GuidanceKind } from "@/lib/guidance";
import { ModelFields } from "./model-fields";
import { type Overview, refreshOverview, saveTarget } from "./overview";
import { ToolPicker } from "./tool-picker";

interface TypeDialogProps {
  overview: Overview;
  /** Absent for a new type. */
  original?: string;
  initial: Definition;
  onClose(): void;
}

export function TypeDialog({ overview, original, initial, onClose }: TypeDialogProps): ReactNode {
  const initialOptions = initial.extension_options ? JSON.stringify(initial.extension_options, null, 2) : "";
  const [name, setName] = useState(original ?? "");
  const [value, setValue] = useState(initial);
  const [options, setOptions] = useState(initialOptions);
  const change = (fields: Partial<Definition>): void => setValue({ ...value, ...fields });

  function save(): Promise<void> {
    const edit = { ...value, extension_options: parseOptions(options) };
    return api.agentTypes.saveType.mutate({ ...saveTarget(original, name), edit }).then(refreshOverview);
  }

  return (
    <EditDialog
      title={original ? t("Edit {name}", { name: original }) : t("New agent type")}
      changed={value !== initial || name !== (original ?? "") || options !== initialOptions}
      save={save}
      onClose={onClose}
    >
      <div className="h-full overflow-y-auto p-5">
        <div className="mb-7 grid gap-3 sm:grid-cols-[12rem_1fr]">
          <Field label={t("Name")}>
            <Input value={name} onChange={(event) => setName(event.target.value)} />
          </Field>
          <Field label={t("Description")}>
            <Input value={value.description} onChange={(event) => change({ description: event.target.value })} />
          </Field>
          <Field label={t("Prompt template")}>
            <Select value={value.prompt_template} onChange={(event) => change({ prompt_template: event.target.value })}>
              {overview.templates.map((template) => (
                <option key={template.name}>{template.name}</option>
              ))}
            </Select>
          </Field>
          <Field label={t("Instructions")} hint={t("Added to the template's system prompt.")}>
            <Textarea
              rows={4}
              value={value.system_prompt_template}
              onChange={(event) => change({ system_prompt_template: event.target.value })}
            />
          </Field>
        </div>
        <div className="mb-7">
          <ToolPicker value={value} onChange={change} />
        </div>
        <SettingsSection title={t("Model")}>
          <ModelFields value={value} onChange={change} />
        </SettingsSection>
        <SettingsSection title={t("Rules and skills")}>
          <div className="grid gap-3 sm:grid-cols-2">
            <GuidanceFields
              kind="rule"
              label={t("Gets rules")}
              groups={overview.groups}
              value={value}
              onChange={change}
            />
            <GuidanceFields
              kind="skill"
              label={t("Gets skills")}
              groups={overview.groups}
              value={value}
              onChange={change}
            />
          </div>
        </SettingsSection>
        <SettingsSection title={t("As a sub-agent")}>
          <Checkbox
            label={t("Other agents can start it")}
            checked={value.available_for_sub_session}
            onChange={(event) => change({ available_for_sub_session: event.target.checked })}
          />
          <Field label={t("Where it works")}>
            <Select
              value={String(value.copy_main_workspace)}
              onChange={(event) => change({ copy_main_workspace: JSON.parse(event.target.value) })}
            >
              <option value="null">{t("As the server's setting says")}</option>
              <option value="true">{t("In a copy that can be merged back")}</option>
              <option value="false">{t("In an empty folder")}</option>
            </Select>
          </Field>
        </SettingsSection>
        <Field
          label={t("Extension options")}
          hint={t("A JSON object. Each key can be used as a placeholder in its prompts.")}
        >
          <Textarea
            rows={2}
            spellCheck={false}
            className="font-mono text-xs"
            value={options}
            onChange={(event) => setOptions(event.target.value)}
          />
        </Field>
      </div>
    </EditDialog>
  );
}

function parseOptions(text: string): Definition["extension_options"] {
  try {
    return text.trim() ? JSON.parse(text) : null;
  } catch {
    throw new Error(t("The extension options are not valid JSON."));
  }
}

interface GuidanceFieldsProps {
  kind: GuidanceKind;
  label: string;
  groups: Overview["groups"];
  value: Definition;
  onChange(change: Partial<Definition>): void;
}

function GuidanceFields({ kind, label, groups, value, onChange }: GuidanceFieldsProps): ReactNode {
  const included = value[`include_${kind}s`];
  const visible = value[`visible_${kind}_group_ids`];
  const ids = [...new Set([...groups.filter((group) => group.kind === kind).map(({ id }) => id), ...(visible ?? [])])];
  const setVisible = (next: string[] | null): void => onChange({ [`visible_${kind}_group_ids`]: next });
  return (
    <fieldset aria-label={label} className="grid content-start gap-2 rounded-lg border p-3">
      <Checkbox
        label={label}
        checked={included}
        onChange={(event) => onChange({ [`include_${kind}s`]: event.target.checked })}
      />
      {included && (
        <Checkbox
          label={t("From every group")}
          checked={visible === null}
          onChange={(event) => setVisible(event.target.checked ? null : ids)}
        />
      )}
      {included && visible && (
        <div className="grid gap-2 pl-6">
          {ids.map((id) => (
            <Checkbox
              key={id}
              label={id}
              checked={visible.includes(id)}
              onChange={({ target }) =>
                setVisible(ids.filter((other) => (other === id ? target.checked : visible.includes(other))))
              }
            />
          ))}
        </div>
      )}
    </fieldset>
  );
}
