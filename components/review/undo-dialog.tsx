import { type ReactNode, useState } from "react";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { Dialog, showDialog } from "@/components/ui/dialog";
import { Checkbox } from "@/components/ui/fields";
import { Badge, Callout } from "@/components/ui/states";
import type { UndoFile, UndoPreview } from "@/server/checkpoints/types";
import { CAUTIONS } from "./cautions";

/** In each of the two lists. */
const MAX_SHOWN_FILES = 300;

const ACTIONS = {
  restore: { label: t("Restore"), tone: "neutral" },
  delete: { label: t("Delete"), tone: "danger" },
  recreate: { label: t("Bring back"), tone: "success" },
} as const;

export function askAboutUndo(preview: UndoPreview): Promise<string[] | null> {
  return showDialog((close) => <UndoDialog preview={preview} close={close} />);
}

function UndoDialog({ preview, close }: { preview: UndoPreview; close(force: string[] | null): void }): ReactNode {
  const [chosen, setChosen] = useState<ReadonlySet<string>>(new Set());
  const clean = preview.files.filter(({ state }) => state === "clean");
  const flagged = preview.files.filter(({ state }) => state !== "clean");
  const choosable = flagged.filter(({ caution }) => caution !== "blocked").map(({ path }) => path);
  const toggle = (path: string): void =>
    setChosen(new Set(chosen.has(path) ? [...chosen].filter((other) => other !== path) : [...chosen, path]));
  return (
    <Dialog
      size="md"
      title={t("Undo file changes")}
      description={t(
        "Only the agent's changes are taken back. Redo restores everything, until you send the next message.",
      )}
      onClose={() => close(null)}
      footer={
        <>
          <Button onClick={() => close(null)}>{t("Cancel")}</Button>
          <Button variant="primary" autoFocus onClick={() => close([...chosen])}>
            {t("Undo")}
          </Button>
        </>
      }
    >
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a long list must scroll by keyboard */}
      <div tabIndex={0} className="grid grid-cols-1 gap-4 outline-none">
        {preview.warnings.map((warning) => (
          <Callout key={warning} tone="warning">
            {warning}
          </Callout>
        ))}
        {flagged.length > 0 && (
          <FileGroup
            title={t("Left alone unless you choose")}
            files={flagged}
            action={
              choosable.length > 1 && (
                <Checkbox
                  label={t("Choose all")}
                  checked={chosen.size === choosable.length}
                  onChange={({ target }) => setChosen(new Set(target.checked ? choosable : []))}
                />
              )
            }
          >
            {({ path, caution }) => (
              <>
                <Checkbox
                  label={<span className="wrap-anywhere">{path}</span>}
                  disabled={caution === "blocked"}
                  checked={chosen.has(path)}
                  onChange={() => toggle(path)}
                />
                <p className="mt-0.5 pl-6 text-muted text-xs">{caution && CAUTIONS[caution]}</p>
              </>
            )}
          </FileGroup>
        )}
        {clean.length > 0 && (
          <FileGroup title={t("Will be undone")} files={clean}>
            {({ path }) => <span className="wrap-anywhere">{path}</span>}
          </FileGroup>
        )}
      </div>
    </Dialog>
  );
}

interface FileGroupProps {
  title: string;
  files: UndoFile[];
  action?: ReactNode;
  children(file: UndoFile): ReactNode;
}

function FileGroup({ title, files, action, children }: FileGroupProps): ReactNode {
  return (
    <section aria-label={title}>
      <div className="mb-1.5 flex items-center justify-between gap-3 text-xs">
        <h3 className="font-medium">{title}</h3>
        {action}
      </div>
      <ul className="divide-y rounded-lg border">
        {files.slice(0, MAX_SHOWN_FILES).map((file) => (
          <li key={file.path} className="flex items-start gap-3 px-3 py-2">
            <div className="min-w-0 flex-1">{children(file)}</div>
            <Badge tone={ACTIONS[file.action].tone}>{ACTIONS[file.action].label}</Badge>
          </li>
        ))}
        {files.length > MAX_SHOWN_FILES && (
          <li className="px-3 py-2 text-muted">
            {t("{count} more changes are not listed.", { count: files.length - MAX_SHOWN_FILES })}
          </li>
        )}
      </ul>
    </section>
  );
}
