import { useQuery } from "@tanstack/react-query";
import { Download, Settings2, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { api, trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { confirm, showDialog } from "@/components/ui/dialog";
import { Checkbox, Field, Input, Textarea } from "@/components/ui/fields";
import { linesOf, textOf } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { SettingsSection } from "@/components/ui/sections";
import { Badge, Callout, Unanswered } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import type { PluginInfo } from "@/server/plugins";

const ORIGINS = { shipped: t("Shipped"), file: t("File"), npm: "npm" };

function install(): Promise<void> {
  return showDialog((close) => (
    <FormDialog
      title={t("Install from npm")}
      action={t("Install")}
      onSave={(form) => api.plugins.install.mutate({ spec: textOf(form, "spec") })}
      onClose={close}
    >
      <Field label={t("Package")} hint={t("None of its code runs until you switch it on.")}>
        <Input name="spec" required placeholder="name@1.0.0" />
      </Field>
    </FormDialog>
  ));
}

function editSettings({ name, enabled, settingNames }: PluginInfo): Promise<void> {
  function save(form: FormData): Promise<void> {
    const pairs = linesOf(form, "settings").map((line) => {
      const [, key, value] = line.match(/^(\w+)\s*=\s*(.+)$/) ?? [];
      if (!key) throw new Error(t("Write each setting as name=value, on a line of its own."));
      return [key, value];
    });
    return api.plugins.configure.mutate({ name, enabled, settings: Object.fromEntries(pairs) });
  }
  return showDialog((close) => (
    <FormDialog title={t("Settings of {name}", { name })} onSave={async (form) => save(form)} onClose={close}>
      <Field
        label={t("Settings")}
        hint={t("One name=value on each line. They are stored encrypted and never shown again, so enter them all.")}
      >
        <Textarea
          name="settings"
          rows={5}
          spellCheck={false}
          className="font-mono text-xs"
          defaultValue={settingNames.map((key) => `${key}=`).join("\n")}
        />
      </Field>
    </FormDialog>
  ));
}

async function uninstall({ name }: PluginInfo): Promise<void> {
  if (await confirm({ title: t("Delete {name}?", { name }), action: t("Delete"), danger: true }))
    await api.plugins.uninstall.mutate({ name });
}

export function PluginsSettings(): ReactNode {
  const { data, error, refetch } = useQuery(trpc.plugins.list.queryOptions());
  if (error || !data) return <Unanswered error={error} />;
  const then = (change: Promise<void>): Promise<unknown> => change.catch(reportError).then(() => refetch());
  return (
    <SettingsSection
      title={t("Plugins")}
      description={t(
        "A plugin runs with the server's own rights, so switch on only what you trust. Your own go in {folder}, as .mjs files.",
        { folder: data.folder },
      )}
      action={
        <Button size="sm" icon={Download} onClick={() => then(install())}>
          {t("Install from npm")}
        </Button>
      }
    >
      <ul aria-label={t("Plugins")} className="divide-y rounded-lg border">
        {data.plugins.map((plugin) => (
          <li key={plugin.name} className="grid gap-1.5 py-2 pr-2 pl-3">
            <div className="flex items-center gap-2">
              <Checkbox
                label={<span className="font-medium">{plugin.name}</span>}
                checked={plugin.enabled}
                onChange={(event) =>
                  then(api.plugins.configure.mutate({ name: plugin.name, enabled: event.target.checked }))
                }
              />
              <Badge>{ORIGINS[plugin.origin]}</Badge>
              <IconButton
                icon={Settings2}
                className="ml-auto"
                label={t("Settings of {name}", { name: plugin.name })}
                onClick={() => then(editSettings(plugin))}
              />
              {plugin.origin === "npm" && (
                <IconButton
                  icon={Trash2}
                  label={t("Delete {name}", { name: plugin.name })}
                  onClick={() => then(uninstall(plugin))}
                />
              )}
            </div>
            {plugin.problem && <Callout tone={plugin.enabled ? "warning" : "danger"}>{plugin.problem}</Callout>}
          </li>
        ))}
      </ul>
    </SettingsSection>
  );
}
