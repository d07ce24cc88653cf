import { Plus, X } from "lucide-react";
import { nanoid } from "nanoid";
import { type ReactNode, useState } from "react";
import { boot } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { Checkbox, Field, Input, Select, Textarea } from "@/components/ui/fields";
import { linesOf, textOf } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import type { McpOverview } from "@/server/mcp/types";
import { connect } from "./server-row";

export type ConfiguredServer = McpOverview["configured"][number];

export function ServerDialog({ server, onClose }: { server?: ConfiguredServer; onClose(): void }): ReactNode {
  const transport = server?.transport;
  const [type, setType] = useState<string>(transport?.type ?? "stdio");
  const storedNames = server?.secretNames ?? [];

  async function save(form: FormData): Promise<void> {
    const name = textOf(form, "name");
    const values = form.getAll("secretValue").map(String);
    const secrets = form.getAll("secretName").flatMap((entry, index) => {
      const key = String(entry).trim();
      return key ? [[key, values[index] || (storedNames.includes(key) ? null : "")]] : [];
    });
    await api.mcp.save.mutate({
      name,
      isNew: !server,
      enabled: form.has("enabled"),
      inWorkspace: form.has("inWorkspace"),
      timeoutSeconds: Number(textOf(form, "timeout")),
      transport:
        type === "http"
          ? { type, url: textOf(form, "url") }
          : { type: "stdio", command: textOf(form, "command"), args: linesOf(form, "args") },
      secrets: Object.fromEntries(secrets),
    });
    if (form.has("enabled")) connect(name);
  }

  return (
    <FormDialog
      title={server ? t("Edit {name}", { name: server.name }) : t("Add an MCP server")}
      onSave={save}
      onClose={onClose}
    >
      <div className="grid grid-cols-2 gap-3">
        <Field label={t("Name")}>
          <Input name="name" required readOnly={Boolean(server)} defaultValue={server?.name} />
        </Field>
        <Field label={t("Connection")}>
          <Select value={type} onChange={(event) => setType(event.target.value)}>
            <option value="stdio">{t("Program (stdio)")}</option>
            <option value="http">{t("Address (HTTP)")}</option>
          </Select>
        </Field>
      </div>
      {type === "http" ? (
        <Field label={t("Address")}>
          <Input
            name="url"
            required
            className="font-mono"
            placeholder="https://"
            defaultValue={transport?.type === "http" ? transport.url : ""}
          />
        </Field>
      ) : (
        <>
          <Field label={t("Command")}>
            <Input
              name="command"
              required
              className="font-mono"
              placeholder="node"
              defaultValue={transport?.type === "stdio" ? transport.command : ""}
            />
          </Field>
          <Field label={t("Arguments")} hint={t("One per line.")}>
            <Textarea
              name="args"
              rows={2}
              spellCheck={false}
              className="font-mono"
              defaultValue={transport?.type === "stdio" ? transport.args.join("\n") : ""}
            />
          </Field>
        </>
      )}
      <SecretFields legend={type === "http" ? t("Headers") : t("Environment variables")} storedNames={storedNames} />
      {boot.team && (
        <Checkbox
          name="inWorkspace"
          label={t("Run it in each workspace, where editors can read these values")}
          defaultChecked={server?.inWorkspace}
        />
      )}
      <Field label={t("Seconds to wait for a tool")}>
        <Input name="timeout" type="number" required min={0} step="any" defaultValue={server?.timeoutSeconds ?? 120} />
      </Field>
      <Checkbox name="enabled" label={t("Enabled")} defaultChecked={server?.enabled ?? true} />
    </FormDialog>
  );
}

function SecretFields({ legend, storedNames }: { legend: string; storedNames: string[] }): ReactNode {
  const [rows, setRows] = useState(() => storedNames.map((name) => ({ id: nanoid(), name })));
  return (
    <fieldset className="grid min-w-0 gap-1.5">
      <legend className="font-medium text-xs">{legend}</legend>
      <p className="text-muted text-xs">{t("Values are stored encrypted and never shown again.")}</p>
      {rows.map(({ id, name }) => (
        <div key={id} className="flex items-center gap-1.5">
          <Input
            name="secretName"
            aria-label={t("Key")}
            placeholder={t("Key")}
            className="font-mono"
            defaultValue={name}
            autoFocus={!name}
          />
          <Input
            name="secretValue"
            type="password"
            autoComplete="new-password"
            aria-label={t("Value")}
            placeholder={name ? t("Unchanged") : t("Value")}
          />
          <IconButton icon={X} label={t("Remove")} onClick={() => setRows(rows.filter((row) => row.id !== id))} />
        </div>
      ))}
      <Button
        size="sm"
        icon={Plus}
        className="justify-self-start"
        onClick={() => setRows([...rows, { id: nanoid(), name: "" }])}
      >
        {t("Add value")}
      </Button>
    </fieldset>
  );
}
