import { useQuery } from "@tanstack/react-query";
import { Ellipsis, KeyRound, Shield, Trash2, UserPlus } from "lucide-react";
import type { ReactNode } from "react";
import { boot, workspaceId } from "@/components/api/boot";
import { api, trpc } from "@/components/api/client";
import { appUrl } from "@/components/api/urls";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { confirm } from "@/components/ui/dialog";
import { Checkbox, Field, Input } from "@/components/ui/fields";
import { textOf } from "@/components/ui/form";
import { showForm } from "@/components/ui/form-dialog";
import { formatMoment } from "@/components/ui/format";
import { Menu } from "@/components/ui/menu";
import { SettingsSection } from "@/components/ui/sections";
import { Badge, Unanswered } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import { INVITATION_DAYS, type Person } from "@/lib/team";
import { RoleSelect, roleFrom } from "./fields";
import { Row, Rows, showSecret } from "./parts";

export function PeopleSettings(): ReactNode {
  const query = useQuery(trpc.people.list.queryOptions());
  if (!query.data) return <Unanswered error={query.error} />;
  const { people, invitations } = query.data;
  const act = (action: Promise<unknown>): void => void action.then(() => query.refetch(), reportError);
  return (
    <>
      <SettingsSection
        title={t("People")}
        description={t("Everyone with an account. Admins configure the server and can open every workspace.")}
        action={
          <Button variant="primary" icon={UserPlus} onClick={() => act(invite())}>
            {t("Invite")}
          </Button>
        }
      >
        <Rows label={t("People")}>
          {people.map((person) => (
            <Row key={person.id} title={person.name} detail={person.email}>
              {person.id === boot.me.id && <Badge>{t("You")}</Badge>}
              {person.admin && <Badge tone="accent">{t("Admin")}</Badge>}
              <Menu
                align="end"
                items={[
                  {
                    label: person.admin ? t("Take away admin rights") : t("Make an admin"),
                    icon: Shield,
                    run: () => act(api.people.setAdmin.mutate({ personId: person.id, admin: !person.admin })),
                  },
                  { label: t("Make a password reset link"), icon: KeyRound, run: () => act(resetPassword(person)) },
                  "separator",
                  { label: t("Remove from the team"), icon: Trash2, danger: true, run: () => act(remove(person)) },
                ]}
              >
                <IconButton icon={Ellipsis} label={t("Manage {name}", { name: person.name })} />
              </Menu>
            </Row>
          ))}
        </Rows>
      </SettingsSection>
      {invitations.length > 0 && (
        <SettingsSection title={t("Unused links")}>
          <Rows label={t("Unused links")}>
            {invitations.map(({ email, expiresAt }) => (
              <Row key={email} title={email} detail={t("Expires {when}", { when: formatMoment(expiresAt) })}>
                <Button size="sm" onClick={() => act(api.people.revokeInvitation.mutate({ email }))}>
                  {t("Revoke")}
                </Button>
              </Row>
            ))}
          </Rows>
        </SettingsSection>
      )}
    </>
  );
}

function showLink(title: string, email: string, invitation: string): void {
  const advice = t("Send it to {email}. It works once, for {days} days, and is not shown again.", {
    email,
    days: INVITATION_DAYS,
  });
  showSecret(title, advice, appUrl("/", { invitation }));
}

function invite(): Promise<void> {
  async function onSave(form: FormData): Promise<void> {
    const email = textOf(form, "email");
    const role = roleFrom(textOf(form, "role"));
    const membership = role && { workspaceId, role };
    showLink(
      t("Invitation link"),
      email,
      await api.people.invite.mutate({ email, admin: form.has("admin"), membership }),
    );
  }
  return showForm(
    { title: t("Invite someone"), action: t("Create link"), onSave },
    <>
      <Field label={t("Email")}>
        <Input name="email" type="email" required />
      </Field>
      <Field label={t("Role in {name}", { name: boot.workspace.name })}>
        <RoleSelect name="role" defaultValue="editor" />
      </Field>
      <Checkbox name="admin" label={t("Make an admin")} />
    </>,
  );
}

async function resetPassword({ id, email }: Person): Promise<void> {
  showLink(t("Password reset link"), email, await api.people.resetPassword.mutate({ personId: id }));
}

async function remove({ id, name }: Person): Promise<void> {
  const confirmed = await confirm({
    title: t("Remove {name}?", { name }),
    description: t("They are signed out at once, and their API keys and links stop working. What they wrote stays."),
    action: t("Remove"),
    danger: true,
  });
  if (confirmed) await api.people.remove.mutate({ personId: id });
}
