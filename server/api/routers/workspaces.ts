import { z } from "zod";
import { AppError } from "@/lib/errors";
import { listPaths } from "@/lib/git/paths";
import { latest } from "@/lib/latest";
import { authorize } from "@/server/auth/authorize";
import { expandFolder, suggestFolders } from "@/server/git/folders";
import { committingAs } from "@/server/git/identity";
import { addWorktree, mergeBack, parentOf, removeWorktree } from "@/server/git/worktrees";
import type { Services } from "@/server/services";
import { refuseWhileWorking } from "@/server/sessions/working";
import type { Volumes, Workspace } from "@/server/workspaces/types";
import { procedure, router, workspaceProcedure } from "../trpc";
import { commitMessage } from "./git";

const line = z
  .string()
  .max(4096)
  .regex(/^[^\0\n]*$/, "must be one line");

const folderName = z
  .string()
  .trim()
  .normalize()
  .regex(/^[^./\\\p{Cc}][^/\\\p{Cc}]*$/u, "must not be empty, start with a dot or hold a slash")
  .max(80);

async function refuseWhileNeeded(services: Services, workspace: Workspace): Promise<void> {
  if (services.workspaces.list().some(({ parentId }) => parentId === workspace.id)) {
    throw new AppError("conflict", `${workspace.name} has worktrees. Remove them first.`);
  }
  await refuseWhileWorking(services, workspace.id);
}

function volumesOf({ workspaces }: Services): Volumes {
  if (workspaces.volumes) return workspaces.volumes;
  throw new AppError("bad_request", "This server does not run its workspaces on Kubernetes.");
}

export const workspacesRouter = router({
  list: procedure("view").query(({ ctx: { services, actor } }) =>
    services.workspaces
      .list()
      .filter(({ id }) => actor.can("view", id))
      .map((workspace) => ({ ...workspace, isHome: workspace.id === services.workspaces.home.id })),
  ),

  suggestFolders: procedure("admin")
    .input(z.object({ typed: line }))
    .query(({ ctx, input }) =>
      suggestFolders(ctx.services.config, input.typed, ctx.services.workspaces.volumes?.closedRoots()),
    ),

  open: procedure("admin")
    .input(z.object({ path: line }))
    .mutation(({ ctx: { services }, input }) =>
      services.workspaces.add({ root: expandFolder(services.config, input.path) }),
    ),

  create: procedure("admin")
    .input(z.object({ name: folderName }))
    .mutation(async ({ ctx, input }) => {
      const draft = await ctx.services.workspaces.draft(input.name);
      return draft.finish().finally(draft.close);
    }),

  /** Unsubscribing cancels it. */
  clone: procedure("admin")
    .input(z.object({ url: line.trim().min(1) }))
    .subscription(({ ctx, input, signal }) => ctx.services.git.clone(input.url, signal)),

  /** Takes it off the list. Its files stay. */
  close: workspaceProcedure("admin").mutation(async ({ ctx: { services, workspace } }) => {
    await refuseWhileNeeded(services, workspace);
    await services.workspaces.remove(workspace.id);
  }),

  /** Deletes its files for good, so the caller must repeat its name. */
  deleteVolume: workspaceProcedure("admin")
    .input(z.object({ name: line }))
    .mutation(async ({ ctx: { services, workspace }, input }) => {
      if (input.name.trim().normalize() !== workspace.name.trim().normalize()) {
        throw new AppError("bad_request", `Nothing was deleted: the workspace's name is "${workspace.name}".`);
      }
      await refuseWhileNeeded(services, workspace);
      await services.workspaces.deleteVolume(workspace.id);
    }),

  /** Watching starts no pod. */
  pod: workspaceProcedure("view").subscription(({ ctx: { services, workspace }, signal }) => {
    const volumes = volumesOf(services);
    return latest(
      () => volumes.status(workspace.id),
      (listener) => volumes.onChange(workspace.id, listener),
      signal,
    );
  }),

  /** Tries at once, where other calls would get the last failure again. */
  startPod: workspaceProcedure("run").mutation(({ ctx }) => volumesOf(ctx.services).start(ctx.workspace.id)),

  /** Asked of a worktree, it makes a sibling. */
  addWorktree: workspaceProcedure("run").mutation(({ ctx: { services, actor, workspace } }) => {
    const parentId = workspace.parentId ?? workspace.id;
    authorize(actor, "run", parentId);
    return services.git.change(parentId, () => addWorktree(services, parentId));
  }),

  mergeWorktree: workspaceProcedure("run")
    .input(z.object({ message: commitMessage.trim().min(1) }))
    .mutation(async ({ ctx: { services, actor, workspace }, input }) => {
      const parentId = parentOf(workspace);
      authorize(actor, "run", parentId);
      refuseWhileWorking(services, workspace.id);
      const { folders } = services.subSessions;
      if (folders.has(workspace.id)) return folders.merge(workspace.id, input.message);
      return services.git.change(workspace.id, (worktree) =>
        services.git.change(
          parentId,
          (parent) => mergeBack(committingAs(services, actor.id, worktree), parent, input.message),
          { writes: "any" },
        ),
      );
    }),

  removeWorktree: workspaceProcedure("run").mutation(async ({ ctx: { services, workspace } }) => {
    refuseWhileWorking(services, workspace.id);
    const parentId = parentOf(workspace);
    const unsaved = await services.documents.unsavedPaths(workspace.id);
    if (unsaved.length > 0) {
      throw new AppError("conflict", `The worktree has unsaved text in ${listPaths(unsaved)}. Save or discard it.`);
    }
    if (services.subSessions.folders.has(workspace.id)) return services.subSessions.folders.remove(workspace.id);
    const result = await services.git.change(parentId, () => removeWorktree(services, workspace.id));
    await services.sessions.moveAll(workspace.id, parentId);
    return result;
  }),
});
