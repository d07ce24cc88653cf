import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId } from "react";
import { trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/fields";
import { Callout } from "@/components/ui/states";
import type { ModelFacts } from "@/lib/providers/inputs";
import type { ModelDetails } from "@/server/providers/types";
import { reloadProviders } from "./overview";

interface ModelFactsDialogProps {
  providerId: string;
  model: ModelDetails;
  onClose(): void;
}

export function ModelFactsDialog({ providerId, model, onClose }: ModelFactsDialogProps): ReactNode {
  const formId = useId();
  const save = useMutation(
    trpc.providers.setFacts.mutationOptions({ onSuccess: () => reloadProviders().then(onClose) }),
  );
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

  function submit(form: FormData): void {
    const read = (name: keyof ModelFacts): number | null => (form.get(name) ? Number(form.get(name)) : null);
    const facts = {
      contextWindow: read("contextWindow"),
      inputPrice: read("inputPrice"),
      outputPrice: read("outputPrice"),
    };
    save.mutate({ modelId: `${providerId}:${model.name}`, facts });
  }

  return (
    <Dialog
      title={model.name}
      description={t("Leave a field empty to use the known value.")}
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>{t("Cancel")}</Button>
          <Button type="submit" form={formId} variant="primary" busy={save.isPending}>
            {t("Save")}
          </Button>
        </>
      }
    >
      <form
        id={formId}
        className="grid gap-3"
        onSubmit={(event) => {
          event.preventDefault();
          submit(new FormData(event.currentTarget));
        }}
      >
        {field("contextWindow", t("Context window, in tokens"))}
        {field("inputPrice", t("Dollars for a million input tokens"))}
        {field("outputPrice", t("Dollars for a million output tokens"))}
        {save.error && <Callout tone="danger">{save.error.message}</Callout>}
      </form>
    </Dialog>
  );
}
