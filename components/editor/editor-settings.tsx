import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { Checkbox, Field, Select } from "@/components/ui/fields";
import { SettingsSection } from "@/components/ui/sections";
import { type AutoSave, togglePreference, usePreferences } from "./options";

const FONT_SIZES = [10, 11, 12, 13, 14, 15, 16, 18, 20, 24];
const TAB_SIZES = [2, 4, 8];

export function EditorSettings(): ReactNode {
  const { fontSize, tabSize, wrap, minimap, autoSave, follow } = usePreferences();
  const options = (sizes: number[]) => sizes.map((size) => <option key={size}>{size}</option>);
  return (
    <>
      <SettingsSection title={t("Text")} description={t("Editor settings are kept in this browser.")}>
        <div className="grid max-w-sm grid-cols-2 gap-3">
          <Field label={t("Font size")}>
            <Select
              value={fontSize}
              onChange={({ target }) => usePreferences.setState({ fontSize: Number(target.value) })}
            >
              {options(FONT_SIZES)}
            </Select>
          </Field>
          <Field label={t("Default indentation")}>
            <Select
              value={tabSize}
              onChange={({ target }) => usePreferences.setState({ tabSize: Number(target.value) })}
            >
              {options(TAB_SIZES)}
            </Select>
          </Field>
        </div>
        <Checkbox label={t("Wrap long lines")} checked={wrap} onChange={() => togglePreference("wrap")} />
        <Checkbox label={t("Show the minimap")} checked={minimap} onChange={() => togglePreference("minimap")} />
      </SettingsSection>
      <SettingsSection
        title={t("Saving")}
        description={t("Unsaved text is kept on the server either way. Auto save pauses while a file is in conflict.")}
      >
        <div className="max-w-sm">
          <Field label={t("Auto save")}>
            <Select
              value={autoSave}
              onChange={({ target }) => usePreferences.setState({ autoSave: target.value as AutoSave })}
            >
              <option value="off">{t("Only when I save")}</option>
              <option value="delay">{t("A second after typing stops")}</option>
              <option value="blur">{t("When the editor loses focus")}</option>
            </Select>
          </Field>
        </div>
      </SettingsSection>
      <SettingsSection title={t("Follow the Agent")}>
        <Checkbox
          label={t("Open files as the agent works on them")}
          checked={follow}
          onChange={() => togglePreference("follow")}
        />
      </SettingsSection>
    </>
  );
}
