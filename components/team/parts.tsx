import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { Dialog, showDialog } from "@/components/ui/dialog";
import { FormDialog } from "@/components/ui/form-dialog";
import { Callout, Loading } from "@/components/ui/states";
import { CopyField } from "./fields";

export function Pending({ query }: { query: Pick<UseQueryResult<unknown, { message: string }>, "error"> }): ReactNode {
  return query.error ? <Callout tone="danger">{query.error.message}</Callout> : <Loading />;
}

export function Rows({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <ul aria-label={label} className="divide-y rounded-lg border">
      {children}
    </ul>
  );
}

export function Row({ title, detail, children }: { title: string; detail: string; children?: ReactNode }): ReactNode {
  return (
    <li className="flex min-h-13 items-center gap-2 px-3 py-2">
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">{title}</p>
        <p className="wrap-anywhere text-muted text-xs">{detail}</p>
      </div>
      {children}
    </li>
  );
}

/** Resolves when the form has been saved or left. */
export function showForm(
  form: { title: string; action?: string; onSave(form: FormData): Promise<unknown> },
  fields: ReactNode,
): Promise<void> {
  return showDialog((close) => (
    <FormDialog {...form} onClose={() => close()}>
      {fields}
    </FormDialog>
  ));
}

/** For something that the server does not keep, and so cannot show again. */
export function showSecret(title: string, description: string, text: string): void {
  void showDialog<void>((close) => (
    <Dialog
      title={title}
      description={description}
      onClose={() => close()}
      footer={
        <Button variant="primary" onClick={() => close()}>
          {t("Done")}
        </Button>
      }
    >
      <CopyField label={title} text={text} />
    </Dialog>
  ));
}
