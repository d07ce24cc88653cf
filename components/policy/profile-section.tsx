import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { Field, Textarea } from "@/components/ui/fields";
import { Form, linesOf } from "@/components/ui/form";
import { SettingsSection } from "@/components/ui/sections";
import { Callout, Unanswered } from "@/components/ui/states";
import { toast } from "@/components/ui/toast";
import { refreshPolicy } from "./queries";

export function ProfileSection(): ReactNode {
  const { data, error } = useQuery(trpc.policy.profile.queryOptions());
  const save = useMutation(
    trpc.policy.saveProfile.mutationOptions({
      onSuccess() {
        toast.success(t("Security profile saved"));
        return refreshPolicy();
      },
    }),
  );
  return (
    <SettingsSection
      title={t("Security profile")}
      description={t("For every workspace. One command per line, with or without its first arguments.")}
    >
      {data ? (
        <Form
          key={JSON.stringify(data.profile)}
          className="grid grid-cols-1 gap-3"
          onSubmit={(form) =>
            save.mutate({ custom_commands: linesOf(form, "custom"), denied_commands: linesOf(form, "denied") })
          }
        >
          {data.error && (
            <Callout tone="danger" className="whitespace-pre-wrap">
              {t("{path} cannot be used, so every command asks. Saving here replaces it. {error}", {
                path: data.path,
                error: data.error,
              })}
            </Callout>
          )}
          <div className="grid gap-3 sm:grid-cols-2">
            <Field label={t("Custom commands")} hint={t("Run without asking in Accept edits and Autonomous modes.")}>
              <Textarea
                name="custom"
                rows={3}
                spellCheck={false}
                className="font-mono"
                placeholder="terraform plan"
                defaultValue={data.profile.custom_commands.join("\n")}
              />
            </Field>
            <Field label={t("Denied commands")} hint={t("Refused in every mode.")}>
              <Textarea
                name="denied"
                rows={3}
                spellCheck={false}
                className="font-mono"
                placeholder="terraform apply"
                defaultValue={data.profile.denied_commands.join("\n")}
              />
            </Field>
          </div>
          {save.error && <Callout tone="danger">{save.error.message}</Callout>}
          <Button type="submit" busy={save.isPending} className="justify-self-start">
            {t("Save profile")}
          </Button>
        </Form>
      ) : (
        <Unanswered error={error} />
      )}
    </SettingsSection>
  );
}
