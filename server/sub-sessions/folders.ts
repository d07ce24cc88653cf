import { join } from "node:path";
import { nanoid } from "nanoid";
import { z } from "zod";
import { AppError } from "@/lib/errors";
import type { MergeBackResult } from "@/lib/git/types";
import type { CopyChanges } from "@/lib/session/sub-agents";
import { mergeCommit, stageForMerge } from "@/server/git/merging";
import { headCommit, revision, topFolder } from "@/server/git/revisions";
import { attemptGit, runGit } from "@/server/git/run";
import { locate } from "@/server/git/status";
import { addWorktree } from "@/server/git/worktrees";
import type { Runner } from "@/server/runner/types";
import type { Deps } from "@/server/services";
import { refuseWhileWorking } from "@/server/sessions/working";
import type { Setting } from "@/server/store/settings";
import { applyChange, changesBetween, PRIVATE_COMMIT, snapshot, workingTree } from "./snapshots";

/** By workspace id. A copy names the workspace it was taken from, which may itself be a worktree. */
const foldersSchema = z.record(z.string(), z.object({ source: z.string(), branch: z.string() }).nullable());

/** The latest state of the source that a copy knows of. Each follows the one before, so git finds what they share. */
const sourceRef = (id: string): string => `refs/wheelhouse/copies/${id}`;

export type FolderDeps = Deps<"config" | "settings" | "workspaces" | "git" | "sessions">;

/**
 * Workspaces made for one session: an empty folder, or a copy. A copy is a worktree that starts with the source's
 * uncommitted work, and whose changes go back into the source's files, uncommitted too.
 */
export class Folders {
  readonly #known: Setting<z.infer<typeof foldersSchema>>;

  constructor(private readonly deps: FolderDeps) {
    this.#known = deps.settings.define("sub-sessions.folders", foldersSchema, {});
  }

  has(id: string): boolean {
    return Object.hasOwn(this.#known.get(), id);
  }

  /** Resolves with the new workspace's id. */
  async make(kind: "copy" | "empty", source: string): Promise<string> {
    const { config, workspaces, git } = this.deps;
    const top = workspaces.get(source).parentId ?? source;
    if (kind === "empty") {
      const name = nanoid(8);
      const root = join(config.dataDir, "folders", name);
      await workspaces.makeFolder(top, root);
      const { id } = await workspaces.add({ root, name: `${workspaces.get(top).name} (${name})`, parentId: top });
      await this.#known.set({ ...this.#known.get(), [id]: null });
      return id;
    }
    const from = workspaces.runner(source);
    if (!(await locate(from)) || !(await headCommit(from))) {
      throw new AppError(
        "bad_request",
        `An isolated copy needs a git repository with at least one commit, and ${workspaces.get(source).name} is not one.`,
      );
    }
    const start = await snapshot(from, "HEAD");
    const { id } = await git.change(top, () => addWorktree(this.deps, top));
    const copy = workspaces.runner(id);
    const branch = (await runGit(copy, ["branch", "--show-current"])).trim();
    await this.#known.set({ ...this.#known.get(), [id]: { source, branch } });
    try {
      await runGit(copy, ["reset", "--quiet", "--hard", start]);
      await runGit(copy, ["update-ref", sourceRef(id), start]);
    } catch (error) {
      await this.discard(id);
      throw error;
    }
    return id;
  }

  async changes(id: string): Promise<CopyChanges> {
    this.sourceOf(id);
    const copy = this.deps.workspaces.runner(id);
    return changesBetween(copy, await this.#shared(id), await workingTree(copy));
  }

  sourceOf(id: string): string {
    const source = this.has(id) && this.#known.get()[id]?.source;
    if (source) return source;
    throw new AppError("bad_request", "This folder is not a copy of another, so it has nothing to merge into.");
  }

  /** The source's files are merged into the copy first. So conflicts stay in the copy, and the source is untouched. */
  async merge(id: string, message: string): Promise<MergeBackResult> {
    const { git } = this.deps;
    const source = this.sourceOf(id);
    refuseWhileWorking(this.deps, id);
    const merge = async (copy: Runner, target: Runner): Promise<MergeBackResult> => {
      const { conflicts } = await stageForMerge(copy, "the copy");
      if (conflicts.length > 0) return { state: "conflicts", paths: conflicts };
      await runGit(copy, [...PRIVATE_COMMIT, "commit", "--quiet", "--allow-empty", "--file=-"], { stdin: message });

      const present = await snapshot(target, sourceRef(id));
      await runGit(copy, ["update-ref", sourceRef(id), present]);
      const paths = await mergeCommit(copy, present, "Merge the source", PRIVATE_COMMIT);
      if (paths.length > 0) return { state: "conflicts", paths };
      const result = await revision(copy, "HEAD");
      const same = (await revision(copy, `${result}^{tree}`)) === (await revision(copy, `${present}^{tree}`));
      if (!same) await applyChange(target, present, result);
      await runGit(copy, ["update-ref", sourceRef(id), result]);
      return { state: same ? "nothing" : "merged" };
    };
    return git.change(id, (copy) => git.change(source, (target) => merge(copy, target), { writes: "any" }));
  }

  /** Whether it holds work that exists nowhere else. */
  async holdsWork(id: string): Promise<boolean> {
    const { workspaces } = this.deps;
    if (!this.#known.get()[id]) return (await workspaces.runner(id).files.list("")).length > 0;
    const copy = workspaces.runner(id);
    return (await workingTree(copy)) !== (await revision(copy, `${await this.#shared(id)}^{tree}`));
  }

  /** Refuses a folder that holds work. */
  async remove(id: string): Promise<{ keptBranch: null }> {
    refuseWhileWorking(this.deps, id);
    if (await this.holdsWork(id))
      throw new AppError("conflict", "This folder has work that exists nowhere else. Merge or delete that first.");
    await this.discard(id);
    return { keptBranch: null };
  }

  /** Deletes it with whatever it holds. */
  async discard(id: string): Promise<void> {
    const { workspaces, git } = this.deps;
    const { root, parentId } = workspaces.get(id);
    if (!this.has(id) || !parentId) return;
    const branch = this.#known.get()[id]?.branch;
    const folder = branch ? await topFolder(workspaces.runner(id)) : root;
    await workspaces.remove(id);
    const { [id]: _gone, ...rest } = this.#known.get();
    await this.#known.set(rest);
    if (!branch) return workspaces.deleteFolder(parentId, folder);
    await git.change(parentId, async (top) => {
      await runGit(top, ["worktree", "remove", "--force", folder]);
      await attemptGit(top, ["branch", "--delete", "--force", branch]);
      await attemptGit(top, ["update-ref", "-d", sourceRef(id)]);
    });
  }

  async #shared(id: string): Promise<string> {
    return (await runGit(this.deps.workspaces.runner(id), ["merge-base", "HEAD", sourceRef(id)])).trim();
  }
}
