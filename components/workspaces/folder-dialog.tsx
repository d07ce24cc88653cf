import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Folder } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import { boot } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { OptionList, optionId } from "@/components/palette/option-list";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/fields";
import { isComposing } from "@/components/ui/keys";
import { Callout } from "@/components/ui/states";
import { switchWorkspace } from "./actions";

const NONE = -1;

export function FolderDialog({ close }: { close(): void }): ReactNode {
  const listId = useId();
  const [typed, setTyped] = useState(() => boot.workspace.root.replace(/[^/]*$/, ""));
  const [index, moveTo] = useState(NONE);
  const { data: folders = [] } = useQuery(
    trpc.workspaces.suggestFolders.queryOptions({ typed }, { placeholderData: keepPreviousData }),
  );
  const open = useMutation(trpc.workspaces.open.mutationOptions({ onSuccess: ({ id }) => switchWorkspace(id) }));
  const type = (path: string): void => {
    setTyped(path);
    moveTo(NONE);
    open.reset();
  };
  const options = folders.map((path) => ({
    key: path,
    pick: () => type(path),
    content: (
      <>
        <Folder className="size-3.5 shrink-0 text-muted" aria-hidden />
        <span className="truncate">{path.split("/").at(-2)}</span>
      </>
    ),
  }));
  return (
    <Dialog
      title={t("Open a folder")}
      description={
        boot.team?.pods
          ? t("It is copied to a volume of its own. A closed workspace comes back with the volume that it had.")
          : undefined
      }
      onClose={close}
      footer={
        <>
          <Button onClick={close}>{t("Cancel")}</Button>
          <Button
            variant="primary"
            busy={open.isPending || open.isSuccess}
            disabled={!typed}
            onClick={() => open.mutate({ path: typed })}
          >
            {t("Open")}
          </Button>
        </>
      }
    >
      <Field label={t("Folder on the server")}>
        <Input
          role="combobox"
          aria-expanded={options.length > 0}
          aria-controls={options.length > 0 ? listId : undefined}
          aria-activedescendant={options[index] && optionId(listId, index)}
          value={typed}
          onChange={(event) => type(event.target.value)}
          onKeyDown={(event) => {
            if (isComposing(event) || !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
            event.preventDefault();
            if (event.key === "ArrowDown") moveTo(Math.min(index + 1, options.length - 1));
            else if (event.key === "ArrowUp") moveTo(Math.max(index - 1, NONE));
            else if (options[index]) options[index].pick();
            else open.mutate({ path: typed });
          }}
        />
      </Field>
      <div className="mt-2 h-56">
        {open.error ? (
          <Callout tone="danger">{open.error.message}</Callout>
        ) : options.length > 0 ? (
          <OptionList
            id={listId}
            label={t("Folders")}
            options={options}
            highlight={{ index, moveTo }}
            className="-mx-1 max-h-full"
          />
        ) : (
          <p className="p-3 text-center text-muted">{t("No more folders here.")}</p>
        )}
      </div>
    </Dialog>
  );
}
