import { useQuery } from "@tanstack/react-query";
import { FileText, Pencil, Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { workspaceId } from "@/components/api/boot";
import { api, trpc } from "@/components/api/client";
import { openFile } from "@/components/editor/open";
import { t } from "@/components/i18n";
import { closeSettings } from "@/components/shell/layout";
import { Button, IconButton } from "@/components/ui/button";
import { confirm, showDialog } from "@/components/ui/dialog";
import { SettingsSection } from "@/components/ui/sections";
import { Badge, Unanswered } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import type { GuidanceEntry, GuidanceKind } from "@/lib/guidance";
import { GuidanceDialog } from "./guidance-dialog";

const SECTIONS: { kind: GuidanceKind; title: string; description: string; add: string; empty: string }[] = [
  {
    kind: "rule",
    title: t("Rules"),
    description: t("Standing instructions. Every agent gets them in full with the first message of a session."),
    add: t("Add rule"),
    empty: t("No rules yet. Add one here, or commit Markdown files to .wheelhouse/rules."),
  },
  {
    kind: "skill",
    title: t("Skills"),
    description: t("Instructions for one kind of task. Agents get the list, and read a skill when it applies."),
    add: t("Add skill"),
    empty: t("No skills yet. Add one here, or commit folders with a SKILL.md to .agents/skills."),
  },
];

export function GuidanceSettings(): ReactNode {
  const { data: entries, error, refetch } = useQuery(trpc.guidance.list.queryOptions({ workspaceId }));
  if (error || !entries) return <Unanswered error={error} />;

  async function edit(kind: GuidanceKind, entry?: GuidanceEntry): Promise<void> {
    await showDialog<void>((close) => <GuidanceDialog kind={kind} entry={entry} onClose={close} />);
    await refetch();
  }

  async function remove({ kind, id }: GuidanceEntry): Promise<void> {
    const description =
      kind === "skill" ? t("Its folder is deleted, with every file in it.") : t("New sessions will no longer get it.");
    if (!(await confirm({ title: t("Delete {name}?", { name: id }), description, action: t("Delete"), danger: true })))
      return;
    await api.guidance.remove.mutate({ kind, id }).catch(reportError);
    await refetch();
  }

  return SECTIONS.map(({ kind, title, description, add, empty }) => {
    const own = entries.filter((entry) => entry.kind === kind);
    return (
      <SettingsSection
        key={kind}
        title={title}
        description={description}
        action={
          <Button needs="admin" size="sm" icon={Plus} onClick={() => edit(kind)}>
            {add}
          </Button>
        }
      >
        {own.length === 0 ? (
          <p className="rounded-lg border border-dashed px-4 py-5 text-center text-muted text-xs">{empty}</p>
        ) : (
          <ul aria-label={title} className="divide-y rounded-lg border">
            {own.map((entry) => (
              <Entry key={entry.path} entry={entry} onEdit={() => edit(kind, entry)} onRemove={() => remove(entry)} />
            ))}
          </ul>
        )}
      </SettingsSection>
    );
  });
}

function Entry({ entry, onEdit, onRemove }: { entry: GuidanceEntry; onEdit(): void; onRemove(): void }): ReactNode {
  const { id: name, source, path, description, body, groupIds, enabled, problem } = entry;
  return (
    <li className="flex items-center gap-1 py-2 pr-2 pl-3">
      <div className="mr-2 min-w-0 flex-1">
        <p className="flex flex-wrap items-center gap-1.5">
          <span className="truncate font-medium">{name}</span>
          {source === "workspace" && <Badge tone="accent">{t("This workspace")}</Badge>}
          {!enabled && <Badge tone="warning">{t("Off")}</Badge>}
          {[...new Set(groupIds)].map((group) => (
            <Badge key={group}>{group}</Badge>
          ))}
        </p>
        {problem ? (
          <p className="wrap-anywhere mt-0.5 text-danger text-xs">{t("Not used. {reason}", { reason: problem })}</p>
        ) : (
          <p className="mt-0.5 truncate text-muted text-xs">{description || body.slice(0, 200)}</p>
        )}
      </div>
      {source === "workspace" ? (
        <IconButton
          icon={FileText}
          label={t("Open {path}", { path })}
          onClick={() => {
            closeSettings();
            openFile(path);
          }}
        />
      ) : (
        <>
          <IconButton icon={Pencil} needs="admin" label={t("Edit {name}", { name })} onClick={onEdit} />
          <IconButton icon={Trash2} needs="admin" label={t("Delete {name}", { name })} onClick={onRemove} />
        </>
      )}
    </li>
  );
}
