import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId } from "react";
import { t } from "@/components/i18n";
import { Button } from "./button";
import { Dialog } from "./dialog";
import { isComposing } from "./keys";
import { Callout } from "./states";

interface FormDialogProps {
  title: string;
  /** In place of Save. */
  action?: string;
  /** The dialog closes when this resolves, and shows the error when it rejects. */
  onSave(form: FormData): Promise<unknown>;
  onClose(): void;
  /** A button at the far end of the footer. */
  extra?: ReactNode;
  children: ReactNode;
}

/** A dialog around named fields, with Cancel and Save. */
export function FormDialog({ title, action, onSave, onClose, extra, children }: FormDialogProps): ReactNode {
  const id = useId();
  const save = useMutation({ mutationFn: onSave, onSuccess: () => onClose() });
  return (
    <Dialog
      title={title}
      onClose={onClose}
      footer={
        <>
          <div className="mr-auto">{extra}</div>
          <Button onClick={onClose}>{t("Cancel")}</Button>
          <Button type="submit" form={id} variant="primary" busy={save.isPending}>
            {action ?? t("Save")}
          </Button>
        </>
      }
    >
      <form
        id={id}
        className="grid grid-cols-1 gap-3"
        onKeyDown={(event) => event.key === "Enter" && isComposing(event) && event.preventDefault()}
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate(new FormData(event.currentTarget));
        }}
      >
        {children}
        {save.error && <Callout tone="danger">{save.error.message}</Callout>}
      </form>
    </Dialog>
  );
}

export function textOf(form: FormData, name: string): string {
  return String(form.get(name) ?? "").trim();
}

/** A field's lines, trimmed, without the blank ones. */
export function linesOf(form: FormData, name: string): string[] {
  return textOf(form, name)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}
