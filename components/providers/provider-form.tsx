import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { Field, Input, Select } from "@/components/ui/fields";
import { Form } from "@/components/ui/form";
import { Callout } from "@/components/ui/states";
import { toast } from "@/components/ui/toast";
import { type KindInfo, type ProviderInfo, reloadProviders } from "./overview";

/** Only prefixes that belong to one company. Many services begin their keys with a plain `sk-`. */
const KEY_PREFIXES = { "sk-ant-": "anthropic", "sk-proj-": "openai", "sk-svcacct-": "openai", AIza: "google" };

interface ProviderFormProps {
  kinds: KindInfo[];
  editing?: ProviderInfo;
  /** Asks only for what the chosen kind needs. */
  brief?: boolean;
  onClose?(): void;
}

export function ProviderForm({ kinds, editing, brief, onClose }: ProviderFormProps): ReactNode {
  const [fields, setFields] = useState({
    kind: editing?.kind ?? kinds[0]?.id ?? "",
    baseUrl: editing?.baseUrl ?? "",
    apiKey: "",
    model: "",
  });
  const save = useMutation(
    trpc.providers.save.mutationOptions({
      async onSuccess() {
        toast.success(t("Connected"));
        await reloadProviders();
        onClose?.();
      },
    }),
  );
  const kind = kinds.find(({ id }) => id === fields.kind);
  if (!kind) return null;

  const change = (patch: Partial<typeof fields>): void => {
    save.reset();
    setFields({ ...fields, ...patch });
  };
  const changeKey = (apiKey: string): void => {
    const owner = Object.entries(KEY_PREFIXES).find(([prefix]) => apiKey.trim().startsWith(prefix))?.[1];
    const canSwitch = !editing && kind.needsKey && !fields.baseUrl && kinds.some(({ id }) => id === owner);
    change(owner && canSwitch ? { apiKey, kind: owner } : { apiKey });
  };

  return (
    <Form className="grid gap-3" onSubmit={() => save.mutate({ ...fields, id: editing?.id })}>
      {!editing && (
        <Field label={t("Provider")}>
          <Select value={kind.id} onChange={(event) => change({ kind: event.target.value, baseUrl: "", model: "" })}>
            {kinds.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </Select>
        </Field>
      )}
      {!(brief && kind.needsKey) && (
        <Field label={t("Address")} hint={kind.local ? t("As seen from the machine that runs Wheelhouse.") : undefined}>
          <Input
            inputMode="url"
            required={!kind.usualUrl}
            placeholder={kind.usualUrl ?? (kind.local ? "http://127.0.0.1:1234/v1" : "https://…/v1")}
            value={fields.baseUrl}
            onChange={(event) => change({ baseUrl: event.target.value })}
          />
        </Field>
      )}
      {!(brief && kind.local) && (
        <Field label={t("API key")} hint={t("Stored encrypted on the server, and never shown again.")}>
          <Input
            type="password"
            autoComplete="new-password"
            required={kind.needsKey && !fields.baseUrl && !editing?.hasKey}
            placeholder={
              editing?.hasKey ? t("Leave empty to keep the current key") : kind.needsKey ? "" : t("Optional")
            }
            value={fields.apiKey}
            onChange={(event) => changeKey(event.target.value)}
          />
        </Field>
      )}
      {(!brief || !kind.usualUrl) && (
        <Field label={t("Model name")} hint={t("Needed only if the server cannot list its models.")}>
          <Input
            placeholder={t("Optional")}
            value={fields.model}
            onChange={(event) => change({ model: event.target.value })}
          />
        </Field>
      )}
      {save.error && <Callout tone="danger">{save.error.message}</Callout>}
      <div className="flex justify-end gap-2">
        {onClose && <Button onClick={onClose}>{t("Cancel")}</Button>}
        <Button type="submit" variant="primary" busy={save.isPending} className={brief ? "w-full" : undefined}>
          {editing ? t("Test and save") : t("Connect")}
        </Button>
      </div>
    </Form>
  );
}
