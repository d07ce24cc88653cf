import { t } from "@/components/i18n";
import type { Command } from "@/components/shell/command";
import { currentRepository } from "./status";

type Actions = typeof import("./actions");

/** Runs a git action, whose code is fetched on first use. */
export async function withGitActions(action: (actions: Actions) => unknown): Promise<void> {
  await action(await import("./actions"));
}

function command(id: string, title: string, action: (actions: Actions) => unknown): Command {
  return {
    id: `git.${id}`,
    title,
    needs: "run",
    when: () => currentRepository() !== null,
    run: () => withGitActions(action),
  };
}

export const gitCommands: Command[] = [
  {
    id: "git.show",
    title: t("Show Source Control"),
    keys: "Control+Shift+KeyG",
    run: () => withGitActions((git) => git.focusCommitMessage()),
  },
  {
    ...command("init", t("Git: Initialize Repository"), (git) => git.initRepository()),
    when: () => currentRepository() === null,
  },
  command("commit", t("Git: Commit"), (git) => git.commit()),
  command("amend", t("Git: Amend Last Commit"), (git) => git.commit(true)),
  command("stageAll", t("Git: Stage All Changes"), (git) => git.stage(null)),
  command("unstageAll", t("Git: Unstage All Changes"), (git) => git.unstage(null)),
  command("discardAll", t("Git: Discard All Changes"), (git) => git.discard(currentRepository()?.unstaged ?? [])),
  command("switchBranch", t("Git: Switch Branch"), (git) => git.switchBranch()),
  command("createBranch", t("Git: Create Branch"), (git) => git.createBranch()),
  command("deleteBranch", t("Git: Delete Branch"), (git) => git.deleteBranch()),
  command("fetch", t("Git: Fetch"), (git) => git.fetchRemotes()),
  command("pull", t("Git: Pull"), (git) => git.pull()),
  command("push", t("Git: Push"), (git) => git.push()),
  command("refresh", t("Git: Refresh"), (git) => git.refresh()),
  {
    ...command("abort", t("Git: Abort Merge or Rebase"), (git) => git.abort()),
    when: () => Boolean(currentRepository()?.operation),
  },
];
