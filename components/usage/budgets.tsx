import { useQuery } from "@tanstack/react-query";
import { Pencil, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { boot, workspaceId } from "@/components/api/boot";
import { api, queryClient, trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { Field, Input, Select } from "@/components/ui/fields";
import { textOf } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { formatCost } from "@/components/ui/format";
import { SettingsSection } from "@/components/ui/sections";
import { Badge, Callout, ProgressBar, Unanswered } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import type { Author } from "@/lib/session/types";
import { type BudgetTarget, keyOf } from "@/lib/usage/inputs";
import type { BudgetState } from "@/server/usage/types";

const FRESH = { refetchOnMount: "always" } as const;
const NEARLY_SPENT = 0.8;

const reload = (): Promise<void> => queryClient.invalidateQueries(trpc.usage.pathFilter());
const setBudget = (target: BudgetTarget, usd: number | null): Promise<void> =>
  api.usage.setBudget.mutate({ target, usd }).then(reload);

/** Everything that a budget can be set for. */
function targetsOf(known: { people: Author[]; workspaces: Author[] }): { target: BudgetTarget; name: string }[] {
  return [
    { target: { scope: "team" }, name: boot.team ? t("The whole team") : t("All workspaces") },
    ...(boot.team ? [{ target: { scope: "everyone" as const }, name: t("Each person") }] : []),
    ...known.people.map(({ id, name }) => ({ target: { scope: "person" as const, id }, name })),
    ...known.workspaces.map(({ id, name }) => ({
      target: { scope: "workspace" as const, id },
      name: t("Workspace {name}", { name }),
    })),
  ];
}

export function AllBudgets(): ReactNode {
  const { data, error } = useQuery(trpc.usage.budgets.queryOptions(undefined, FRESH));
  const [editing, setEditing] = useState<BudgetState | "new" | "price" | null>(null);
  if (error || !data) return <Unanswered error={error} />;

  const targets = targetsOf(data);
  const free = targets.filter(({ target }) => !data.budgets.some((budget) => keyOf(budget.target) === keyOf(target)));
  const nameOf = ({ target }: BudgetState): string =>
    targets.find((known) => keyOf(known.target) === keyOf(target))?.name ?? t("Former member or workspace");
  const close = (): void => setEditing(null);
  return (
    <SettingsSection
      title={t("Monthly budgets")}
      description={t("A spent budget stops model calls until the next month. Own keys and sign-ins do not count.")}
      action={
        <Button icon={Plus} disabled={free.length === 0} onClick={() => setEditing("new")}>
          {t("Add budget")}
        </Button>
      }
    >
      {data.budgets.length === 0 && <p className="text-muted">{t("No budget is set, so spending has no limit.")}</p>}
      {data.budgets.map((budget) => (
        <BudgetRow key={keyOf(budget.target)} name={nameOf(budget)} budget={budget}>
          <IconButton icon={Pencil} label={t("Edit")} onClick={() => setEditing(budget)} />
          <IconButton
            icon={Trash2}
            label={t("Remove")}
            onClick={() => setBudget(budget.target, null).catch(reportError)}
          />
        </BudgetRow>
      ))}
      {data.budgets.length > 0 && (
        <div className="flex items-center justify-between gap-3 text-muted text-xs">
          {t("Models of unknown price count as {cost} per million tokens.", { cost: formatCost(data.assumedPrice) })}
          <Button size="sm" onClick={() => setEditing("price")}>
            {t("Change price")}
          </Button>
        </div>
      )}
      {editing === "price" && (
        <FormDialog
          title={t("Models of unknown price")}
          onClose={close}
          onSave={(form) => api.usage.setAssumedPrice.mutate({ usd: usdIn(form) }).then(reload)}
        >
          <UsdField label={t("USD per million tokens")} value={data.assumedPrice} />
        </FormDialog>
      )}
      {editing === "new" && (
        <FormDialog
          title={t("Add budget")}
          onClose={close}
          onSave={(form) => setBudget(JSON.parse(textOf(form, "target")), usdIn(form))}
        >
          <Field label={t("Applies to")}>
            <Select name="target">
              {free.map(({ target, name }) => (
                <option key={keyOf(target)} value={JSON.stringify(target)}>
                  {name}
                </option>
              ))}
            </Select>
          </Field>
          <UsdField label={t("USD per month")} />
        </FormDialog>
      )}
      {editing && typeof editing === "object" && (
        <FormDialog title={nameOf(editing)} onClose={close} onSave={(form) => setBudget(editing.target, usdIn(form))}>
          <UsdField label={t("USD per month")} value={editing.usd} />
        </FormDialog>
      )}
    </SettingsSection>
  );
}

export function MyBudgets(): ReactNode {
  const { data, error } = useQuery(trpc.usage.myBudgets.queryOptions({ workspaceId }, FRESH));
  if (error) return <Callout tone="danger">{error.message}</Callout>;
  if (!data?.length) return null;
  const names = { team: t("The whole team"), everyone: t("You"), person: t("You"), workspace: t("This workspace") };
  return (
    <SettingsSection
      title={t("Monthly budgets")}
      description={t("A spent budget stops model calls until the next month. Own keys and sign-ins do not count.")}
    >
      {data.map((budget) => (
        <BudgetRow key={keyOf(budget.target)} name={names[budget.target.scope]} budget={budget} />
      ))}
    </SettingsSection>
  );
}

function BudgetRow({ name, budget, children }: { name: string; budget: BudgetState; children?: ReactNode }): ReactNode {
  const share = budget.spentUsd >= budget.usd ? 1 : budget.spentUsd / budget.usd;
  const amounts = { spent: formatCost(budget.spentUsd), limit: formatCost(budget.usd) };
  return (
    <article aria-label={name} className="flex items-center gap-1 rounded-lg border p-3">
      <div className="mr-2 grid min-w-0 flex-1 grid-cols-1 gap-2">
        <div className="flex flex-wrap items-center gap-x-2">
          <h4 className="truncate font-medium">{name}</h4>
          {share === 1 && <Badge tone="danger">{t("Spent")}</Badge>}
          {share < 1 && share >= NEARLY_SPENT && <Badge tone="warning">{t("Nearly spent")}</Badge>}
          <span className="ml-auto text-muted text-xs tabular-nums">
            {budget.target.scope === "everyone"
              ? t("Highest: {spent} of {limit}", amounts)
              : t("{spent} of {limit}", amounts)}
          </span>
        </div>
        <ProgressBar value={share} label={name} />
      </div>
      {children}
    </article>
  );
}

function UsdField({ label, value }: { label: string; value?: number }): ReactNode {
  return (
    <Field label={label}>
      <Input name="usd" type="number" inputMode="decimal" min={0} step="any" required defaultValue={value} />
    </Field>
  );
}

function usdIn(form: FormData): number {
  return Number(textOf(form, "usd"));
}
