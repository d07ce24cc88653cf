import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Field, Select } from "@/components/ui/fields";
import { reportError } from "@/components/ui/toast";
import type { ProvidersOverview } from "@/server/providers/types";
import { reloadProviders } from "./overview";

export function DefaultModelFields({ overview }: { overview: ProvidersOverview }): ReactNode {
  const { providers, effective, fixed } = overview;
  const save = useMutation(
    trpc.providers.setDefaults.mutationOptions({ onSuccess: reloadProviders, onError: reportError }),
  );
  const chosen = save.isPending ? save.variables : overview.chosen;
  const fields = [
    {
      size: "large",
      label: t("Large model"),
      hint: t("Does the work, unless a session picks another."),
      variable: "WHEELHOUSE_MODEL",
    },
    { size: "small", label: t("Small model"), hint: t("Writes session titles."), variable: "WHEELHOUSE_SMALL_MODEL" },
  ] as const;

  return (
    <div className="grid gap-3 sm:grid-cols-2">
      {fields.map(({ size, label, hint, variable }) => (
        <Field key={size} label={label} hint={fixed[size] ? t("Set by {variable}.", { variable }) : hint}>
          <Select
            disabled={fixed[size]}
            value={fixed[size] ? "" : (chosen[size] ?? "")}
            onChange={(event) => save.mutate({ ...chosen, [size]: event.target.value || null })}
          >
            <option value="">
              {fixed[size] ? effective[size] : automatic(overview.chosen[size] ? null : effective[size])}
            </option>
            {providers.map(({ id, name, models }) => (
              <optgroup key={id} label={name}>
                {models.map((model) => (
                  <option key={model} value={`${id}:${model}`}>
                    {model}
                  </option>
                ))}
              </optgroup>
            ))}
          </Select>
        </Field>
      ))}
    </div>
  );
}

function automatic(model: string | null): string {
  return model ? t("Automatic ({model})", { model }) : t("Automatic");
}
