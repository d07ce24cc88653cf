import { useMutation } from "@tanstack/react-query";
import { nanoid } from "nanoid";
import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { Checkbox, Field, Input, Textarea } from "@/components/ui/fields";
import { linesOf, textOf } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { reportError } from "@/components/ui/toast";
import type { ServerStatus } from "@/server/languages/types";

/** `.lua` alone stands for `.lua=lua`. */
function parseLanguages(text: string): Record<string, string> {
  const entries = text
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((entry) => {
      const [ending = "", id] = entry.replace(/^\*?\.?/, "").split("=");
      return [`.${ending.toLowerCase()}`, id || ending];
    });
  return Object.fromEntries(entries);
}

export function ServerDialog({ server, onClose }: { server?: ServerStatus; onClose(): void }): ReactNode {
  const reset = useMutation({
    mutationFn: (id: string) => api.languages.reset.mutate({ id }),
    onSuccess: onClose,
    onError: reportError,
  });
  const languages = Object.entries(server?.languages ?? {}).map(([ending, id]) =>
    ending === `.${id}` ? ending : `${ending}=${id}`,
  );
  const save = (form: FormData): Promise<void> =>
    api.languages.save.mutate({
      ...server,
      id: server?.id ?? nanoid(),
      name: textOf(form, "name"),
      command: textOf(form, "command") || null,
      args: linesOf(form, "args"),
      languages: parseLanguages(textOf(form, "languages")),
      enabled: form.has("enabled"),
      idleSeconds: Number(textOf(form, "idle")) * 60,
    });
  return (
    <FormDialog
      title={server ? t("Edit {name}", { name: server.name }) : t("Add a language server")}
      onSave={save}
      onClose={onClose}
      extra={
        server &&
        server.origin !== "shipped" && (
          <Button variant="ghost" busy={reset.isPending} onClick={() => reset.mutate(server.id)}>
            {server.origin === "added" ? t("Remove") : t("Restore defaults")}
          </Button>
        )
      }
    >
      <Field label={t("Name")}>
        <Input name="name" required defaultValue={server?.name} />
      </Field>
      <Field label={t("Command")}>
        <Input
          name="command"
          className="font-mono"
          defaultValue={server?.command ?? ""}
          placeholder={server?.command === null ? t("The one that comes with Wheelhouse") : "lua-language-server"}
        />
      </Field>
      <Field label={t("Arguments")} hint={t("One per line.")}>
        <Textarea
          name="args"
          rows={2}
          spellCheck={false}
          className="font-mono"
          defaultValue={server?.args.join("\n")}
        />
      </Field>
      <Field
        label={t("File endings")}
        hint={t("Such as .lua, or .rb=ruby where the language's id differs from the ending.")}
      >
        <Textarea
          name="languages"
          rows={1}
          required
          spellCheck={false}
          className="field-sizing-content font-mono"
          defaultValue={languages.join(" ")}
        />
      </Field>
      <Field label={t("Minutes without use before it stops")}>
        <Input name="idle" type="number" required min={0} step="any" defaultValue={(server?.idleSeconds ?? 600) / 60} />
      </Field>
      <Checkbox name="enabled" label={t("Enabled")} defaultChecked={server?.enabled ?? true} />
    </FormDialog>
  );
}
