import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { SettingsSection } from "@/components/ui/sections";
import { Unanswered } from "@/components/ui/states";
import { DefaultModelFields } from "./default-models";
import { useOverview } from "./overview";
import { ProviderCard } from "./provider-card";
import { ProviderForm } from "./provider-form";

export function ProvidersSettings(): ReactNode {
  const { data, error } = useOverview();
  const [adding, setAdding] = useState(false);
  if (error || !data) return <Unanswered error={error} />;

  const isEmpty = data.providers.length === 0;
  return (
    <>
      <SettingsSection
        title={t("Model providers")}
        description={t("Where the built-in agent gets its models. A provider is tested before it is saved.")}
        action={
          !isEmpty && (
            <Button icon={Plus} disabled={adding} onClick={() => setAdding(true)}>
              {t("Add provider")}
            </Button>
          )
        }
      >
        {(adding || isEmpty) && (
          <div className="rounded-lg border bg-panel p-4">
            <ProviderForm kinds={data.kinds} onClose={isEmpty ? undefined : () => setAdding(false)} />
          </div>
        )}
        {data.providers.map((provider) => (
          <ProviderCard key={provider.id} provider={provider} kinds={data.kinds} />
        ))}
      </SettingsSection>
      {!isEmpty && (
        <SettingsSection title={t("Default models")}>
          <DefaultModelFields overview={data} />
        </SettingsSection>
      )}
    </>
  );
}
