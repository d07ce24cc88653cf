import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { api, trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { confirm } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/fields";
import { textOf } from "@/components/ui/form";
import { showForm } from "@/components/ui/form-dialog";
import { formatMoment } from "@/components/ui/format";
import { SettingsSection } from "@/components/ui/sections";
import { Unanswered } from "@/components/ui/states";
import { reportError, toast } from "@/components/ui/toast";
import { MAX_NAME_CHARS } from "@/lib/team";
import type { ApiKey } from "@/server/team/accounts";
import { DaysSelect, NameField, NewPasswordField } from "./fields";
import { Row, Rows, showSecret } from "./parts";

export function AccountSettings(): ReactNode {
  const query = useQuery(trpc.account.overview.queryOptions());
  if (!query.data) return <Unanswered error={query.error} />;
  const { name, email, hasPassword, keys } = query.data;
  const act = (action: Promise<unknown>): void => void action.then(() => query.refetch(), reportError);
  return (
    <>
      <SettingsSection
        title={t("Account")}
        description={t("Teammates see this name on your messages and your cursor.")}
      >
        <Rows label={t("Account")}>
          <Row title={name} detail={email}>
            <Button size="sm" onClick={() => rename(name)}>
              {t("Rename")}
            </Button>
            {hasPassword && (
              <Button size="sm" onClick={changePassword}>
                {t("Change password")}
              </Button>
            )}
          </Row>
        </Rows>
      </SettingsSection>
      <SettingsSection
        title={t("API keys")}
        description={t("For scripts, gRPC and wheelhouse run. A key acts as you, with your roles.")}
        action={
          <Button icon={Plus} onClick={() => act(createKey())}>
            {t("New key")}
          </Button>
        }
      >
        {keys.length === 0 ? (
          <p className="rounded-lg border border-dashed p-4 text-center text-muted text-xs">{t("You have no keys.")}</p>
        ) : (
          <Rows label={t("API keys")}>
            {keys.map((key) => (
              <Row key={key.id} title={key.name ?? ""} detail={describe(key)}>
                <Button size="sm" onClick={() => act(revokeKey(key))}>
                  {t("Revoke")}
                </Button>
              </Row>
            ))}
          </Rows>
        )}
      </SettingsSection>
    </>
  );
}

function describe({ start, lastRequest, expiresAt }: ApiKey): string {
  const used = lastRequest ? t("Last used {when}", { when: formatMoment(Date.parse(lastRequest)) }) : t("Never used");
  const ends = expiresAt && t("Expires {when}", { when: formatMoment(Date.parse(expiresAt)) });
  return [`${start}…`, used, ends].filter(Boolean).join(" · ");
}

function rename(name: string): Promise<void> {
  async function onSave(form: FormData): Promise<void> {
    await api.account.rename.mutate({ name: textOf(form, "name") });
    location.reload();
  }
  return showForm({ title: t("Rename"), onSave }, <NameField defaultValue={name} />);
}

function changePassword(): Promise<void> {
  async function onSave(form: FormData): Promise<void> {
    await api.account.changePassword.mutate({
      current: String(form.get("current")),
      password: String(form.get("password")),
    });
    toast.success(t("Password changed. Your other browsers are signed out."));
  }
  return showForm(
    { title: t("Change password"), onSave },
    <>
      <Field label={t("Current password")}>
        <Input name="current" type="password" autoComplete="current-password" required />
      </Field>
      <NewPasswordField label={t("New password")} />
    </>,
  );
}

function createKey(): Promise<void> {
  async function onSave(form: FormData): Promise<void> {
    const days = Number(form.get("days")) || null;
    const { key } = await api.account.createKey.mutate({ name: textOf(form, "name"), days });
    showSecret(t("Your new API key"), t("Copy it now. It is not shown again."), key);
  }
  return showForm(
    { title: t("New key"), action: t("Create key"), onSave },
    <>
      <Field label={t("Name")}>
        <Input name="name" maxLength={MAX_NAME_CHARS} required />
      </Field>
      <Field label={t("Expires")}>
        <DaysSelect days={[7, 30, 90, 365]} defaultValue={90}>
          <option value="">{t("Never")}</option>
        </DaysSelect>
      </Field>
    </>,
  );
}

async function revokeKey({ id, name }: ApiKey): Promise<void> {
  const confirmed = await confirm({
    title: t("Revoke {name}?", { name: name ?? "" }),
    description: t("Whatever uses this key is cut off at once."),
    action: t("Revoke"),
    danger: true,
  });
  if (confirmed) await api.account.revokeKey.mutate({ id });
}
