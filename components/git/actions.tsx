import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { isDirty, useDocuments } from "@/components/editor/state";
import { t } from "@/components/i18n";
import { showSidebar } from "@/components/shell/layout";
import { confirm, promptText, showDialog } from "@/components/ui/dialog";
import { toast } from "@/components/ui/toast";
import { messageOf } from "@/lib/errors";
import { listPaths } from "@/lib/git/paths";
import type { Branch, GitChange } from "@/lib/git/types";
import { BranchPicker } from "./branch-picker";
import { type GitTask, useCommitMessage, useGitWork, useWantsMessageFocus } from "./state";
import { currentRepository } from "./status";

/** A failure is shown in Source Control, beside the files it is about. */
async function run(task: GitTask, work: () => Promise<unknown>, success?: string): Promise<void> {
  useGitWork.setState({ task, error: null });
  try {
    await work();
    if (success) toast.success(success);
  } catch (error) {
    useGitWork.setState({ error: messageOf(error) });
    showSidebar("git");
  } finally {
    useGitWork.setState((now) => (now.task === task ? { task: null } : {}));
  }
}

export const initRepository = (): Promise<void> => run("other", () => api.git.init.mutate({ workspaceId }));
export const refresh = (): Promise<void> => run("other", () => api.git.refresh.mutate({ workspaceId }));
export const fetchRemotes = (): Promise<void> =>
  run("fetch", () => api.git.fetch.mutate({ workspaceId }), t("Fetched"));
export const pull = (): Promise<void> => run("pull", () => api.git.pull.mutate({ workspaceId }), t("Pulled"));
export const push = (): Promise<void> => run("push", () => api.git.push.mutate({ workspaceId }), t("Pushed"));

/** Null stands for every change. */
export function stage(paths: string[] | null): Promise<void> {
  return run("other", () => api.git.stage.mutate({ workspaceId, paths }));
}

export function unstage(paths: string[] | null): Promise<void> {
  return run("other", () => api.git.unstage.mutate({ workspaceId, paths }));
}

export async function discard(changes: GitChange[]): Promise<void> {
  const [first] = changes;
  if (!first) return;
  const description = t("What the files hold now goes to Recently Deleted.");
  const title =
    changes.length === 1
      ? t("Discard the changes to {path}?", { path: first.path })
      : t("Discard the changes to {count} files?", { count: changes.length });
  if (!(await confirm({ title, description, action: t("Discard"), danger: true }))) return;
  await run("other", () => api.git.discard.mutate({ workspaceId, paths: changes.map(({ path }) => path) }));
}

export function focusCommitMessage(): void {
  showSidebar("git");
  useWantsMessageFocus.setState(true, true);
}

/** With nothing staged, it commits every change. */
export async function commit(amend = false): Promise<void> {
  const repository = currentRepository();
  const { text: message } = useCommitMessage.getState();
  if (!repository || useGitWork.getState().task === "commit") return;
  if (!message.trim() && !repository.operation && !amend) return focusCommitMessage();
  const everything = repository.staged.length === 0;
  if (everything && !amend && !(await agreeToLeaveUnsaved())) return;
  const work = async (): Promise<void> => {
    await api.git.commit.mutate({ workspaceId, message, amend, orAll: everything });
    useCommitMessage.setState(({ text }) => ({ text: text === message ? "" : text }));
  };
  await run("commit", work, t("Committed"));
}

async function agreeToLeaveUnsaved(): Promise<boolean> {
  const paths = [...useDocuments.getState()].flatMap(([path, state]) => (isDirty(state) ? path : []));
  if (paths.length === 0) return true;
  return confirm({
    title: t("Commit without the unsaved changes?"),
    description: t("What you have typed in {paths} is not saved, so the commit leaves it out.", {
      paths: listPaths(paths),
    }),
    action: t("Commit anyway"),
  });
}

export async function abort(): Promise<void> {
  const description = t("The files go back to how they were before it began. Conflicts you have resolved are lost.");
  const title = t("Abort the {operation}?", { operation: currentRepository()?.operation ?? "" });
  if (await confirm({ title, description, action: t("Abort"), danger: true })) {
    await run("other", () => api.git.abort.mutate({ workspaceId }));
  }
}

export async function createBranch(): Promise<void> {
  const name = await promptText({ title: t("New branch"), label: t("Branch name"), action: t("Create") });
  if (name) await run("other", () => api.git.createBranch.mutate({ workspaceId, name }));
}

export async function switchBranch(): Promise<void> {
  const choice = await showDialog<Branch | string | null>((close) => <BranchPicker purpose="switch" close={close} />);
  if (typeof choice === "string") await run("other", () => api.git.createBranch.mutate({ workspaceId, name: choice }));
  else if (choice)
    await run("other", () => api.git.switchBranch.mutate({ workspaceId, name: choice.name, remote: choice.remote }));
}

export async function deleteBranch(): Promise<void> {
  const choice = await showDialog<Branch | string | null>((close) => <BranchPicker purpose="delete" close={close} />);
  if (!choice || typeof choice === "string") return;
  const { name } = choice;
  await run(
    "other",
    () => api.git.deleteBranch.mutate({ workspaceId, name }),
    t("Deleted the branch {name}", { name }),
  );
}
