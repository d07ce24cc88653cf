import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { boot, can, workspaceId } from "@/components/api/boot";
import { api, trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { SettingsSection } from "@/components/ui/sections";
import { Badge, Callout, Unanswered } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import { ROLE_NAMES, RoleSelect, roleFrom } from "./fields";
import { Row, Rows } from "./parts";

export function MembersSettings(): ReactNode {
  const query = useQuery(trpc.members.list.queryOptions({ workspaceId }));
  if (!query.data) return <Unanswered error={query.error} />;
  const setRole = (personId: string, value: string): void =>
    void api.members.set
      .mutate({ workspaceId, personId, role: roleFrom(value) })
      .then(() => query.refetch(), reportError);
  return (
    <SettingsSection
      title={t("Members of {name}", { name: boot.workspace.name })}
      description={t(
        "Viewers read files, sessions and terminals. Editors also change files and run code and agents. Owners also choose the members.",
      )}
    >
      {boot.workspace.parentId && (
        <Callout>{t("A worktree has the members of its parent. A change here applies to both.")}</Callout>
      )}
      <Rows label={t("Members")}>
        {query.data.map(({ id, name, email, admin, role }) => (
          <Row key={id} title={name} detail={email}>
            {id === boot.me.id && <Badge>{t("You")}</Badge>}
            {admin ? (
              <Badge tone="accent">{t("Admin")}</Badge>
            ) : can("manage") ? (
              <RoleSelect
                aria-label={t("Role of {name}", { name })}
                className="w-32! shrink-0"
                value={role ?? ""}
                onChange={(event) => setRole(id, event.target.value)}
              />
            ) : (
              role && <span className="text-muted text-xs">{ROLE_NAMES[role]}</span>
            )}
          </Row>
        ))}
      </Rows>
    </SettingsSection>
  );
}
