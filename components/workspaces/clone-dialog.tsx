import { type ReactNode, useEffect, useState } from "react";
import { boot } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/fields";
import { isComposing } from "@/components/ui/keys";
import { Callout, ProgressBar } from "@/components/ui/states";
import { switchWorkspace } from "./actions";

/** Closing it cancels a clone that is under way. */
export function CloneDialog({ close }: { close(): void }): ReactNode {
  const [url, setUrl] = useState("");
  const [cloning, setCloning] = useState(false);
  const [progress, setProgress] = useState<{ step: string; percent: number } | null>(null);
  const [error, setError] = useState<string | null>(null);

  useEffect(() => {
    if (!cloning) return;
    setError(null);
    setProgress(null);
    const subscription = api.workspaces.clone.subscribe(
      { url },
      {
        onData: (update) => (update.type === "done" ? switchWorkspace(update.workspaceId) : setProgress(update)),
        onError({ message }) {
          setError(message);
          setCloning(false);
        },
      },
    );
    return () => subscription.unsubscribe();
  }, [cloning, url]);

  return (
    <Dialog
      title={t("Clone a repository")}
      description={
        boot.team?.pods
          ? t("It becomes a new workspace, on a volume of its own.")
          : t("It becomes a new workspace in the server's data folder.")
      }
      onClose={close}
      footer={
        <>
          <Button onClick={close}>{t("Cancel")}</Button>
          <Button variant="primary" busy={cloning} disabled={!url.trim()} onClick={() => setCloning(true)}>
            {t("Clone")}
          </Button>
        </>
      }
    >
      <div className="grid grid-cols-1 gap-3">
        <Field label={t("Repository address")}>
          <Input
            value={url}
            readOnly={cloning}
            placeholder="https://example.com/team/project.git"
            onChange={(event) => setUrl(event.target.value)}
            onKeyDown={(event) => event.key === "Enter" && !isComposing(event) && url.trim() && setCloning(true)}
          />
        </Field>
        {cloning && (
          <div className="grid gap-1.5">
            <ProgressBar label={t("Cloning")} value={progress && progress.percent / 100} />
            <p className="text-muted text-xs">{progress ? `${progress.step} ${progress.percent}%` : t("Cloning")}</p>
          </div>
        )}
        {error && <Callout tone="danger">{error}</Callout>}
      </div>
    </Dialog>
  );
}
