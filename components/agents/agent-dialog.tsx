import { Plus, X } from "lucide-react";
import { nanoid } from "nanoid";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { Field, Input, Textarea } from "@/components/ui/fields";
import { linesOf, textOf } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import type { AgentOverview } from "@/server/agents/acp";

interface Variable {
  key: string;
  name: string;
  /** Null while the stored value, which the browser never sees, is kept. */
  value: string | null;
}

function idFor(name: string): string {
  const slug = name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");
  return slug.slice(0, 40) || `agent-${Date.now().toString(36)}`;
}

/** Edits how an agent is started, or with no agent, adds one. */
export function AgentDialog({ agent, onClose }: { agent?: AgentOverview; onClose(): void }): ReactNode {
  const release = agent?.release;
  const [variables, setVariables] = useState<Variable[]>(
    () => agent?.envNames.map((name) => ({ key: name, name, value: null })) ?? [],
  );
  const change = (key: string, patch: Partial<Variable>): void =>
    setVariables(variables.map((variable) => (variable.key === key ? { ...variable, ...patch } : variable)));

  function save(form: FormData): Promise<void> {
    const named = variables.filter(({ name }) => name.trim());
    const options = {
      name: textOf(form, "name"),
      command: textOf(form, "command"),
      args: linesOf(form, "args"),
      env: Object.fromEntries(named.map(({ name, value }) => [name.trim(), value])),
    };
    return api.hostedAgents.save.mutate({ id: agent?.id ?? idFor(options.name), options, create: !agent });
  }

  return (
    <FormDialog
      title={agent ? t("Configure {name}", { name: agent.name }) : t("Add agent")}
      description={
        agent ? undefined : t("Any program that speaks the Agent Client Protocol on standard input and output.")
      }
      onClose={onClose}
      onSave={save}
    >
      {!release && (
        <Field label={t("Name")}>
          <Input name="name" required maxLength={60} defaultValue={agent?.name} />
        </Field>
      )}
      <Field
        label={t("Command")}
        hint={release ? t("Leave empty to use the installed agent.") : t("A program on PATH, or an absolute path.")}
      >
        <Input
          name="command"
          required={!release}
          defaultValue={agent?.command}
          placeholder={release?.bin}
          className="font-mono"
        />
      </Field>
      <Field label={t("Arguments")} hint={t("One on each line, without quotes.")}>
        <Textarea
          name="args"
          rows={2}
          spellCheck={false}
          defaultValue={agent?.args.join("\n")}
          placeholder={release?.args.join("\n")}
          className="font-mono"
        />
      </Field>
      <fieldset className="grid min-w-0 grid-cols-1 justify-items-start gap-1.5">
        <legend className="mb-1 font-medium text-xs">{t("Environment variables")}</legend>
        {variables.map(({ key, name, value }) => (
          <div key={key} className="flex w-full items-center gap-1.5">
            <Input
              aria-label={t("Variable name")}
              placeholder={t("Name")}
              value={name}
              readOnly={value === null}
              className="font-mono"
              onChange={(event) => change(key, { name: event.target.value })}
            />
            <Input
              type="password"
              autoComplete="new-password"
              aria-label={t("Value")}
              placeholder={value === null ? t("Unchanged") : t("Value")}
              value={value ?? ""}
              onChange={(event) => change(key, { value: event.target.value })}
            />
            <IconButton
              icon={X}
              label={t("Remove variable")}
              onClick={() => setVariables(variables.filter((variable) => variable.key !== key))}
            />
          </div>
        ))}
        <Button
          size="sm"
          icon={Plus}
          onClick={() => setVariables([...variables, { key: nanoid(), name: "", value: "" }])}
        >
          {t("Add variable")}
        </Button>
      </fieldset>
    </FormDialog>
  );
}
