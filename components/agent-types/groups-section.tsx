import { Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { promptText } from "@/components/ui/dialog";
import { SettingsSection } from "@/components/ui/sections";
import { Badge } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import type { GuidanceKind } from "@/lib/guidance";
import { confirmed, type Overview, refreshOverview } from "./overview";

async function addGroup(kind: GuidanceKind, title: string): Promise<void> {
  const id = await promptText({ title, label: t("Name"), action: t("Add") });
  if (id)
    await api.agentTypes.saveGroup.mutate({ kind, group: { id }, create: true }).then(refreshOverview, reportError);
}

export function GroupsSection({ groups }: Pick<Overview, "groups">): ReactNode {
  return (
    <SettingsSection
      title={t("Groups")}
      description={t("A rule or a skill names its groups, and an agent type can be limited to some of them.")}
    >
      <ul aria-label={t("Groups")} className="divide-y rounded-lg border">
        {groups.map(({ kind, id, users }) => (
          <li key={`${kind} ${id}`} className="flex min-h-10 items-center gap-2 py-1 pr-2 pl-3">
            <span className="font-medium">{id}</span>
            <Badge>{kind === "rule" ? t("Rules") : t("Skills")}</Badge>
            <span className="min-w-0 flex-1 text-faint text-xs">
              {users.length > 0 && t("Used by {users}", { users: users.join(", ") })}
            </span>
            <IconButton
              icon={Trash2}
              label={t("Delete {name}", { name: id })}
              disabled={id === "default" || users.length > 0}
              onClick={() =>
                confirmed(t("Delete {name}?", { name: id }), t("Delete"), () =>
                  api.agentTypes.deleteGroup.mutate({ kind, id }),
                )
              }
            />
          </li>
        ))}
      </ul>
      <div className="flex flex-wrap gap-2">
        <Button size="sm" icon={Plus} onClick={() => addGroup("rule", t("New rule group"))}>
          {t("New rule group")}
        </Button>
        <Button size="sm" icon={Plus} onClick={() => addGroup("skill", t("New skill group"))}>
          {t("New skill group")}
        </Button>
      </div>
    </SettingsSection>
  );
}
