import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { workspaceId } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { showDialog } from "@/components/ui/dialog";
import { Field, Input, Select } from "@/components/ui/fields";
import { textOf } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { SettingsSection } from "@/components/ui/sections";
import { Badge, Unanswered } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import type { Rule } from "@/server/policy/rules";
import { refreshPolicy } from "./queries";

const TYPES: Record<Rule["type"], { label: string; example: string; hint?: string }> = {
  command: { label: t("Command"), example: "npm test *", hint: t("End it with * to allow any further arguments.") },
  edit: { label: t("Change files"), example: "docs/*", hint: t("End it with /* to cover a folder.") },
  read: { label: t("Read files"), example: "/usr/include/*", hint: t("End it with /* to cover a folder.") },
  fetch: { label: t("Fetch from"), example: "nodejs.org" },
  tool: { label: t("Tool"), example: "mcp__env__get_env_info" },
};

export function RulesSection(): ReactNode {
  const { data: rules, error } = useQuery(trpc.policy.rules.queryOptions({ workspaceId }));
  const remove = useMutation(
    trpc.policy.removeRule.mutationOptions({ onSuccess: refreshPolicy, onError: reportError }),
  );
  return (
    <SettingsSection
      title={t("Always allowed")}
      description={t("What agents may do in this workspace without asking. No rule lifts a denial.")}
      action={
        <Button icon={Plus} onClick={() => showDialog<void>((close) => <RuleDialog onClose={close} />)}>
          {t("Add rule")}
        </Button>
      }
    >
      {!rules && <Unanswered error={error} />}
      {rules?.length === 0 && (
        <p className="rounded-lg border border-dashed px-3 py-3 text-center text-muted text-xs">
          {t("No rules yet. Answering a request with Always allow adds one.")}
        </p>
      )}
      {rules && rules.length > 0 && (
        <ul className="divide-y rounded-lg border">
          {rules.map((rule) => (
            <li key={`${rule.type} ${rule.pattern}`} className="flex items-center gap-2 py-1 pr-1.5 pl-3">
              <code className="wrap-anywhere mr-auto min-w-0 font-mono text-xs">{rule.pattern}</code>
              <Badge>{TYPES[rule.type].label}</Badge>
              <IconButton
                icon={Trash2}
                label={t("Remove {name}", { name: rule.pattern })}
                onClick={() => remove.mutate({ workspaceId, rule })}
              />
            </li>
          ))}
        </ul>
      )}
    </SettingsSection>
  );
}

function RuleDialog({ onClose }: { onClose(): void }): ReactNode {
  const [type, setType] = useState<Rule["type"]>("command");
  const add = useMutation(trpc.policy.addRule.mutationOptions({ onSuccess: refreshPolicy }));
  return (
    <FormDialog
      title={t("Add rule")}
      onClose={onClose}
      onSave={(form) => add.mutateAsync({ workspaceId, rule: { type, pattern: textOf(form, "pattern") } })}
    >
      <Field label={t("Kind")}>
        <Select value={type} onChange={(event) => setType(event.target.value as Rule["type"])}>
          {Object.entries(TYPES).map(([value, { label }]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      <Field label={t("Pattern")} hint={TYPES[type].hint}>
        <Input name="pattern" required className="font-mono" placeholder={TYPES[type].example} />
      </Field>
    </FormDialog>
  );
}
