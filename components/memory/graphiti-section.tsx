import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { Field, Input } from "@/components/ui/fields";
import { textOf } from "@/components/ui/form";
import { SettingsSection } from "@/components/ui/sections";
import { reportError } from "@/components/ui/toast";

export function GraphitiSection({ onChange }: { onChange(): unknown }): ReactNode {
  const { data: url, refetch } = useQuery(trpc.memory.graphiti.queryOptions());
  const save = (form: FormData): Promise<unknown> =>
    api.memory.setGraphiti
      .mutate({ url: textOf(form, "url") || null })
      .then(() => Promise.all([refetch(), onChange()]), reportError);
  return (
    <SettingsSection
      title="Graphiti"
      description={t(
        "A Graphiti server can keep the memory of every workspace in place of the database. Nothing is copied over.",
      )}
    >
      <form
        key={url}
        action={async (form) => void (await save(form))}
        className="grid grid-cols-[1fr_auto] items-end gap-2"
      >
        <Field label={t("Address of its MCP server")}>
          <Input name="url" type="url" placeholder="http://localhost:8000/mcp" defaultValue={url ?? ""} />
        </Field>
        <Button type="submit">{t("Save")}</Button>
      </form>
    </SettingsSection>
  );
}
