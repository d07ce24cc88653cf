import { type ReactNode, useState } from "react";
import { boot } from "@/components/api/boot";
import { currentAuthor, setDisplayName } from "@/components/api/identity";
import { appUrl } from "@/components/api/urls";
import { type Language, language, setLanguage, t } from "@/components/i18n";
import { currentTheme, setTheme, type Theme } from "@/components/shell/theme";
import { Button } from "@/components/ui/button";
import { Field, Input, Select } from "@/components/ui/fields";
import { SettingsSection } from "@/components/ui/sections";

export function GeneralSettings(): ReactNode {
  const [name, setName] = useState(currentAuthor().name);
  return (
    <>
      {!boot.team && (
        <SettingsSection
          title={t("Profile")}
          description={t("Teammates see this name on your messages and your cursor.")}
        >
          <div className="grid max-w-sm grid-cols-[1fr_auto] items-end gap-2">
            <Field label={t("Your name")}>
              <Input value={name} maxLength={60} onChange={(event) => setName(event.target.value)} />
            </Field>
            <Button disabled={name.trim() === currentAuthor().name} onClick={() => setDisplayName(name)}>
              {t("Save")}
            </Button>
          </div>
        </SettingsSection>
      )}
      <SettingsSection title={t("Appearance")}>
        <div className="grid max-w-sm grid-cols-2 gap-3">
          <Field label={t("Theme")}>
            <Select defaultValue={currentTheme()} onChange={(event) => setTheme(event.target.value as Theme)}>
              <option value="system">{t("System")}</option>
              <option value="light">{t("Light")}</option>
              <option value="dark">{t("Dark")}</option>
            </Select>
          </Field>
          <Field label={t("Language")}>
            <Select defaultValue={language()} onChange={(event) => setLanguage(event.target.value as Language)}>
              <option value="en">English</option>
              <option value="zh-CN">简体中文</option>
            </Select>
          </Field>
        </div>
      </SettingsSection>
      <SettingsSection title={`Wheelhouse ${boot.version}`}>
        <form method="post" action={appUrl("/sign-out")}>
          <Button type="submit">{t("Sign out")}</Button>
        </form>
      </SettingsSection>
    </>
  );
}
