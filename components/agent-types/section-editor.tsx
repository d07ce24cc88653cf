import { ArrowDown, ArrowUp, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { promptText } from "@/components/ui/dialog";
import { Checkbox, Field, Input, Textarea } from "@/components/ui/fields";
import { Badge } from "@/components/ui/states";
import type { Section, SectionEdit } from "@/lib/agent-types/templates";

interface SectionEditorProps {
  /** In order, inherited ones included. */
  sections: Section[];
  /** The names of those that the layer being edited sets. */
  own: string[];
  onEdit(edit: SectionEdit): void;
  onRemove(name: string): void;
}

export function SectionEditor({ sections, own, onEdit, onRemove }: SectionEditorProps): ReactNode {
  const [added, setAdded] = useState<string | null>(null);

  /** Gives a section a number between those of its new neighbours, so that no other changes. */
  function move(index: number, step: 1 | -1): void {
    const passed = sections[index + step]?.order ?? 0;
    const beyond = sections[index + 2 * step]?.order ?? passed + 20 * step;
    onEdit({ name: sections[index]?.name ?? "", order: beyond === passed ? passed + step : (passed + beyond) / 2 });
  }

  async function add(): Promise<void> {
    const name = await promptText({ title: t("New section"), label: t("Name"), action: t("Add") });
    setAdded(name);
    if (name && !sections.some((section) => section.name === name))
      onEdit({ name, content: "", order: (sections.at(-1)?.order ?? 0) + 10 });
  }

  return (
    <div className="grid gap-2">
      {sections.map(({ name, content, enabled, stacks, builtin_only }, index) => (
        <details key={name} open={name === added || undefined} className="rounded-lg border">
          <summary className="px-3 py-2">
            <span className="mr-2 font-medium">{name}</span>
            {!enabled && <Badge tone="warning">{t("Off")}</Badge>}{" "}
            {!own.includes(name) && <Badge>{t("Inherited")}</Badge>}
          </summary>
          <div className="grid gap-2.5 border-t p-3">
            <Textarea
              aria-label={t("Text of {name}", { name })}
              rows={7}
              className="font-mono text-xs"
              value={content}
              onChange={(event) => onEdit({ name, content: event.target.value })}
            />
            <Field label={t("Only for these stacks")}>
              <Input
                placeholder={t("Optional, separated by commas")}
                defaultValue={stacks.join(", ")}
                onChange={(event) =>
                  onEdit({ name, stacks: event.target.value.split(/[,，]/).flatMap((stack) => stack.trim() || []) })
                }
              />
            </Field>
            <Checkbox
              label={t("On")}
              checked={enabled}
              onChange={(event) => onEdit({ name, enabled: event.target.checked })}
            />
            <Checkbox
              label={t("For hosted agents too")}
              checked={!builtin_only}
              onChange={(event) => onEdit({ name, builtin_only: !event.target.checked })}
            />
            <div className="flex gap-0.5">
              <IconButton icon={ArrowUp} label={t("Move up")} disabled={index === 0} onClick={() => move(index, -1)} />
              <IconButton
                icon={ArrowDown}
                label={t("Move down")}
                disabled={index === sections.length - 1}
                onClick={() => move(index, 1)}
              />
              <Button
                size="sm"
                variant="ghost"
                className="ml-auto"
                disabled={!own.includes(name)}
                onClick={() => onRemove(name)}
              >
                {t("Remove")}
              </Button>
            </div>
          </div>
        </details>
      ))}
      <Button size="sm" icon={Plus} className="justify-self-start" onClick={add}>
        {t("New section")}
      </Button>
    </div>
  );
}
