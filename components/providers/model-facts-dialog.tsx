import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Field, Input } from "@/components/ui/fields";
import { FormDialog } from "@/components/ui/form-dialog";
import type { ModelFacts } from "@/lib/providers/inputs";
import type { ModelDetails } from "@/server/providers/types";
import { reloadProviders } from "./overview";

interface ModelFactsDialogProps {
  providerId: string;
  model: ModelDetails;
  onClose(): void;
}

export function ModelFactsDialog({ providerId, model, onClose }: ModelFactsDialogProps): ReactNode {
  const field = (name: keyof ModelFacts, label: string): ReactNode => (
    <Field label={label}>
      <Input
        name={name}
        type="number"
        min={0}
        step="any"
        defaultValue={model.stated[name] ?? ""}
        placeholder={model.stated[name] === null ? String(model.effective[name] ?? "") : ""}
      />
    </Field>
  );

  function save(form: FormData): Promise<void> {
    const read = (name: keyof ModelFacts): number | null => (form.get(name) ? Number(form.get(name)) : null);
    const facts = {
      contextWindow: read("contextWindow"),
      inputPrice: read("inputPrice"),
      outputPrice: read("outputPrice"),
    };
    return api.providers.setFacts.mutate({ modelId: `${providerId}:${model.name}`, facts }).then(reloadProviders);
  }

  return (
    <FormDialog
      title={model.name}
      description={t("Leave a field empty to use the known value.")}
      onClose={onClose}
      onSave={save}
    >
      {field("contextWindow", t("Context window, in tokens"))}
      {field("inputPrice", t("Dollars for a million input tokens"))}
      {field("outputPrice", t("Dollars for a million output tokens"))}
    </FormDialog>
  );
}
