import { useQuery } from "@tanstack/react-query";
import { Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import { trpc } from "@/components/api/client";
import { language, t } from "@/components/i18n";
import { IconButton } from "@/components/ui/button";
import { showDialog } from "@/components/ui/dialog";
import { Input } from "@/components/ui/fields";
import { Unanswered } from "@/components/ui/states";
import { ModelFactsDialog } from "./model-facts-dialog";

/** More than fit without scrolling. */
const FILTER_FROM = 9;

export function ModelTable({ providerId }: { providerId: string }): ReactNode {
  const { data, error } = useQuery(trpc.providers.details.queryOptions({ id: providerId }));
  const [filter, setFilter] = useState("");
  if (error || !data) return <Unanswered error={error} />;
  if (data.length === 0)
    return <p className="text-muted">{t("No models are known yet. Test the connection to list them.")}</p>;

  const tokens = new Intl.NumberFormat(language(), { notation: "compact", maximumFractionDigits: 2 });
  const dollars = new Intl.NumberFormat("en", { style: "currency", currency: "USD", maximumFractionDigits: 3 });
  const cell = (value: number | null, format: Intl.NumberFormat): ReactNode => (
    <td className="whitespace-nowrap pl-3 text-right tabular-nums">{value === null ? "–" : format.format(value)}</td>
  );
  const shown = data.filter(({ name }) => name.toLowerCase().includes(filter.trim().toLowerCase()));
  return (
    <div className="grid grid-cols-1 gap-2">
      {data.length >= FILTER_FROM && (
        <Input
          type="search"
          aria-label={t("Filter models")}
          placeholder={t("Filter models")}
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      )}
      <div className="relative max-h-64 overflow-auto">
        <table className="w-full text-xs">
          <thead className="sticky top-0 bg-canvas text-muted">
            <tr className="*:pb-1 *:font-medium">
              <th className="w-full text-left">{t("Model")}</th>
              {[t("Context"), t("Input"), t("Output")].map((heading) => (
                <th key={heading} className="whitespace-nowrap pl-3 text-right">
                  {heading}
                </th>
              ))}
              <th>
                <span className="sr-only">{t("Edit")}</span>
              </th>
            </tr>
          </thead>
          <tbody>
            {shown.map((model) => (
              <tr key={model.name} className="border-t">
                <td className="wrap-anywhere font-mono">{model.name}</td>
                {cell(model.effective.contextWindow, tokens)}
                {cell(model.effective.inputPrice, dollars)}
                {cell(model.effective.outputPrice, dollars)}
                <td className="py-1 pr-1 pl-2">
                  <IconButton
                    size="sm"
                    icon={Pencil}
                    label={t("Edit {name}", { name: model.name })}
                    onClick={() =>
                      showDialog<void>((close) => (
                        <ModelFactsDialog providerId={providerId} model={model} onClose={close} />
                      ))
                    }
                  />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p className="text-muted text-xs">{t("List prices in US dollars for a million tokens. Your bill may differ.")}</p>
    </div>
  );
}
