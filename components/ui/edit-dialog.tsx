import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { Button } from "./button";
import { confirmDiscarding, Dialog } from "./dialog";
import { Callout } from "./states";

interface EditDialogProps {
  title: string;
  changed: boolean;
  save(): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

/** A refused save shows why and keeps the form, and closing asks before it drops changes. */
export function EditDialog({ title, changed, save, onClose, children }: EditDialogProps): ReactNode {
  const saving = useMutation({ mutationFn: async () => save(), onSuccess: () => onClose() });
  async function leave(): Promise<void> {
    if (!changed || (await confirmDiscarding())) onClose();
  }
  return (
    <Dialog
      title={title}
      size="lg"
      bare
      onClose={leave}
      footer={
        <>
          {saving.error && (
            <Callout tone="danger" className="w-full">
              {saving.error.message}
            </Callout>
          )}
          <Button onClick={leave}>{t("Cancel")}</Button>
          <Button variant="primary" busy={saving.isPending} onClick={() => saving.mutate()}>
            {t("Save")}
          </Button>
        </>
      }
    >
      {children}
    </Dialog>
  );
}
