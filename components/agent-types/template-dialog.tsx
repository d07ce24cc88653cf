import { useQuery } from "@tanstack/react-query";
import { Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { workspaceId } from "@/components/api/boot";
import { api, trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { IconButton } from "@/components/ui/button";
import { promptText } from "@/components/ui/dialog";
import { EditDialog } from "@/components/ui/edit-dialog";
import { Field, Input, Select } from "@/components/ui/fields";
import {
  fitsStacks,
  layerSections,
  renderSections,
  type SectionEdit,
  sectionsOf,
  type Template,
  variablesOf,
} from "@/lib/agent-types/templates";
import { type Overview, refreshOverview, saveTarget } from "./overview";
import { SectionEditor } from "./section-editor";

/** No template can have this name, so the draft extends the saved ones and never itself. */
const DRAFT = " draft";

interface TemplateDialogProps {
  overview: Overview;
  /** Absent for a new template. */
  original?: string;
  initial: Template;
  onClose(): void;
}

export function TemplateDialog({ overview, original, initial, onClose }: TemplateDialogProps): ReactNode {
  const [name, setName] = useState(original ?? "");
  const [value, setValue] = useState(initial);
  const [version, setVersion] = useState("");
  const { data: survey } = useQuery(trpc.agentTypes.survey.queryOptions({ workspaceId }));

  const templates = {
    ...Object.fromEntries(overview.templates.map((entry) => [entry.name, entry.template])),
    [DRAFT]: value,
  };
  const sections = sectionsOf(templates, DRAFT, version || null);
  const layer = value.versions[version];
  const own = layer?.sections ?? value.sections;
  const setVersions = (versions: Template["versions"]): void => setValue({ ...value, versions });
  const setOwn = (next: SectionEdit[]): void =>
    layer
      ? setVersions({ ...value.versions, [version]: { ...layer, sections: next } })
      : setValue({ ...value, sections: next });
  const preview = renderSections(
    sections.filter((section) => fitsStacks(section, survey?.stacks ?? [])),
    { ...variablesOf(templates, DRAFT), ...survey?.variables, custom_append: t("[The agent type's instructions]") },
  );

  async function addVersion(): Promise<void> {
    const added = await promptText({ title: t("New version"), label: t("Name"), action: t("Add") });
    if (!added) return;
    setVersions({ [added]: { weight: 1, sections: [] }, ...value.versions });
    setVersion(added);
  }

  function removeVersion(): void {
    setVersions(Object.fromEntries(Object.entries(value.versions).filter(([other]) => other !== version)));
    setVersion("");
  }

  return (
    <EditDialog
      title={original ? t("Edit {name}", { name: original }) : t("New template")}
      changed={value !== initial || name !== (original ?? "")}
      save={() =>
        api.agentTypes.saveTemplate.mutate({ ...saveTarget(original, name), edit: value }).then(refreshOverview)
      }
      onClose={onClose}
    >
      <div className="grid h-full overflow-y-auto md:grid-cols-2 md:overflow-hidden">
        <div className="grid content-start gap-3 p-5 md:overflow-y-auto">
          <div className="grid grid-cols-2 gap-3">
            <Field label={t("Name")}>
              <Input value={name} onChange={(event) => setName(event.target.value)} />
            </Field>
            <Field label={t("Extends")}>
              <Select
                value={value.extends ?? ""}
                onChange={(event) => setValue({ ...value, extends: event.target.value || null })}
              >
                <option value="">{t("Nothing")}</option>
                {overview.templates.map(
                  (entry) => entry.name !== original && <option key={entry.name}>{entry.name}</option>,
                )}
              </Select>
            </Field>
          </div>
          <Field label={t("Description")}>
            <Input
              value={value.description}
              onChange={(event) => setValue({ ...value, description: event.target.value })}
            />
          </Field>
          <div className="flex items-end gap-2">
            <div className="flex-1">
              <Field label={t("Version")}>
                <Select value={version} onChange={(event) => setVersion(event.target.value)}>
                  <option value="">{t("Common to all")}</option>
                  {Object.keys(value.versions).map((other) => (
                    <option key={other}>{other}</option>
                  ))}
                </Select>
              </Field>
            </div>
            {layer && (
              <div className="w-20">
                <Field label={t("Weight")}>
                  <Input
                    type="number"
                    min={0}
                    value={layer.weight}
                    onChange={(event) =>
                      setVersions({ ...value.versions, [version]: { ...layer, weight: Number(event.target.value) } })
                    }
                  />
                </Field>
              </div>
            )}
            {layer && (
              <IconButton icon={Trash2} label={t("Delete {name}", { name: version })} onClick={removeVersion} />
            )}
            <IconButton icon={Plus} label={t("New version")} onClick={addVersion} />
          </div>
          <SectionEditor
            key={version}
            sections={sections}
            own={own.map((section) => section.name)}
            onEdit={(edit) => setOwn(layerSections(own, [edit]))}
            onRemove={(removed) => setOwn(own.filter((section) => section.name !== removed))}
          />
        </div>
        <section
          aria-label={t("Preview")}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
          tabIndex={0}
          className="border-t bg-panel p-5 md:overflow-y-auto md:border-t-0 md:border-l"
        >
          <h3 className="mb-2 font-medium text-xs">{t("What the built-in agent gets in this workspace")}</h3>
          <pre className="wrap-anywhere whitespace-pre-wrap font-mono text-muted text-xs leading-relaxed">
            {preview}
          </pre>
        </section>
      </div>
    </EditDialog>
  );
}
