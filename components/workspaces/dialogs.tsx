import { boot, workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { appUrl } from "@/components/api/urls";
import { t } from "@/components/i18n";
import { confirm, showDialog } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/fields";
import { textOf } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { switchWorkspace } from "./actions";
import { CloneDialog } from "./clone-dialog";
import { FolderDialog } from "./folder-dialog";

export function askForName(): Promise<void> {
  const create = async (form: FormData): Promise<void> =>
    switchWorkspace((await api.workspaces.create.mutate({ name: textOf(form, "name") })).id);
  return showDialog<void>((close) => (
    <FormDialog title={t("New workspace")} action={t("Create")} onSave={create} onClose={() => close()}>
      <Field label={t("Name")}>
        <Input name="name" required />
      </Field>
    </FormDialog>
  ));
}

export function askForFolder(): Promise<void> {
  return showDialog<void>((close) => <FolderDialog close={() => close()} />);
}

export function askForClone(): Promise<void> {
  return showDialog<void>((close) => <CloneDialog close={() => close()} />);
}

export async function askToClose(): Promise<void> {
  const title = t("Close {name}?", { name: boot.workspace.name });
  const description = t("Its terminals end. Its files and sessions stay, and opening {root} brings it back.", {
    root: boot.workspace.root,
  });
  if (!(await confirm({ title, description, action: t("Close workspace") }))) return;
  await api.workspaces.close.mutate({ workspaceId });
  location.assign(appUrl("/"));
}

export function askToDelete(): Promise<void> {
  const { name } = boot.workspace;
  async function remove(form: FormData): Promise<void> {
    await api.workspaces.deleteVolume.mutate({ workspaceId, name: textOf(form, "name") });
    location.assign(appUrl("/"));
  }
  return showDialog<void>((close) => (
    <FormDialog
      title={t("Delete {name}?", { name })}
      action={t("Delete the volume")}
      danger
      onSave={remove}
      onClose={() => close()}
    >
      <p>
        {t(
          "Its volume is deleted, with every file, commit and checkpoint on it. This cannot be undone. To keep the volume, close the workspace instead.",
        )}
      </p>
      <Field label={t("Type the workspace's name")}>
        <Input name="name" required autoComplete="off" />
      </Field>
    </FormDialog>
  ));
}

export async function askToRemoveWorktree(): Promise<void> {
  const description = t(
    "Its folder is deleted, ignored files included, and its sessions move to the main workspace. Commits that are not merged stay on its branch.",
  );
  if (!(await confirm({ title: t("Remove this worktree?"), description, action: t("Remove worktree"), danger: true })))
    return;
  await api.workspaces.removeWorktree.mutate({ workspaceId });
  switchWorkspace(boot.workspace.parentId ?? "");
}
