import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { Dialog, showDialog } from "@/components/ui/dialog";
import { CopyField } from "./fields";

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
