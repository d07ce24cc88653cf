import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId, useRef } from "react";
import { t } from "@/components/i18n";
import { Button } from "./button";
import { confirmDiscarding, Dialog, type DialogProps, showDialog } from "./dialog";
import { Form } from "./form";
import { Callout } from "./states";

interface FormDialogProps extends Pick<DialogProps, "title" | "description" | "size"> {
  /** In place of Save. */
  action?: string;
  /** The action destroys something. */
  danger?: boolean;
  /** The dialog closes when this resolves, and shows the error when it rejects. */
  onSave(form: FormData): Promise<unknown>;
  onClose(): void;
  /** A button at the far end of the footer. */
  extra?: ReactNode;
  /** Leaving after a change asks first. For a form that can hold a long text. */
  guarded?: boolean;
  children: ReactNode;
}

/** A dialog around named fields, with Cancel and Save. */
export function FormDialog({
  action,
  danger,
  onSave,
  onClose,
  extra,
  guarded,
  children,
  ...frame
}: FormDialogProps): ReactNode {
  const id = useId();
  const save = useMutation({ mutationFn: onSave, onSuccess: () => onClose() });
  const changed = useRef(false);

  async function leave(): Promise<void> {
    if (!guarded || !changed.current || (await confirmDiscarding())) onClose();
  }

  return (
    <Dialog
      {...frame}
      onClose={leave}
      footer={
        <>
          <div className="mr-auto">{extra}</div>
          <Button onClick={leave}>{t("Cancel")}</Button>
          <Button type="submit" form={id} variant={danger ? "danger" : "primary"} busy={save.isPending}>
            {action ?? t("Save")}
          </Button>
        </>
      }
    >
      <Form
        id={id}
        className="grid grid-cols-1 gap-3"
        onChange={() => {
          changed.current = true;
        }}
        onSubmit={(form) => save.mutate(form)}
      >
        {children}
        {save.error && <Callout tone="danger">{save.error.message}</Callout>}
      </Form>
    </Dialog>
  );
}

/** Resolves when the form has been saved or left. */
export function showForm(form: Omit<FormDialogProps, "onClose" | "children">, fields: ReactNode): Promise<void> {
  return showDialog((close) => (
    <FormDialog {...form} onClose={() => close()}>
      {fields}
    </FormDialog>
  ));
}
