import { realpath, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { nanoid } from "nanoid";
import { AppError } from "@/lib/errors";
import { createRunner } from "@/server/runner";
import type { Runner } from "@/server/runner/types";
import type { Deps } from "@/server/services";
import type { Runners, Workspace, Workspaces } from "./types";

/** The real path of a folder, or an error that says why it is none. */
export async function existingFolder(path: string): Promise<string> {
  const found = await stat(path).catch((error: NodeJS.ErrnoException) => {
    const reason = error.code === "ENOENT" ? "does not exist" : `cannot be opened (${error.code})`;
    throw new AppError("not_found", `The folder ${path} ${reason}.`);
  });
  if (!found.isDirectory()) throw new AppError("bad_request", `${path} is a file, not a folder.`);
  return realpath(path);
}

function localRunners({ config, log }: Deps<"config" | "log">): Runners {
  const { env, packageRoot, dataDir } = config;
  return {
    admit() {},
    async added() {},
    open: ({ id, root }) => createRunner({ root, stateDir: join(dataDir, "state", id), env, packageRoot, log }),
  };
}

export async function createWorkspaces({
  config,
  db,
  log,
  lifetime,
}: Deps<"config" | "db" | "log" | "lifetime">): Promise<Workspaces> {
  const rows = await db.selectFrom("workspaces").selectAll().where("removed", "=", 0).execute();
  const known = new Map<string, Workspace>(
    rows.map(({ id, name, root, parent_id }) => [id, { id, name, root, parentId: parent_id }]),
  );
  const list = (): Workspace[] => [...known.values()];
  const source = config.team
    ? await (await import("./sandboxed")).sandboxedRunners({ config, log }, list)
    : localRunners({ config, log });
  const runners = new Map<string, Runner>();
  lifetime.onClose(() => Promise.all([...runners.values()].map((runner) => runner.close())));

  function get(id: string): Workspace {
    const workspace = known.get(id);
    if (!workspace) throw new AppError("not_found", `There is no workspace "${id}".`);
    return workspace;
  }

  async function add(folder: { root: string; name?: string; parentId?: string; id?: string }): Promise<Workspace> {
    const root = await existingFolder(folder.root);
    if (config.team && folder.parentId && root !== folder.root) {
      throw new AppError("forbidden", "The worktree's folder is a symbolic link, which is not followed.");
    }
    source.admit(root);
    const { id, name, parent_id } = await db
      .insertInto("workspaces")
      .values({
        id: folder.id ?? nanoid(12),
        name: folder.name ?? (basename(root) || root),
        root,
        parent_id: folder.parentId ?? null,
        removed: 0,
      })
      .onConflict((conflict) => conflict.column("root").doUpdateSet({ removed: 0 }))
      .returningAll()
      .executeTakeFirstOrThrow();
    const workspace = { id, name, root, parentId: parent_id };
    const isNew = !known.has(id);
    known.set(id, workspace);
    if (isNew) await source.added(workspace);
    return workspace;
  }

  function runner(id: string): Runner {
    const found = runners.get(id) ?? source.open(get(id));
    runners.set(id, found);
    return found;
  }

  const home = await add({ root: config.folder });
  return {
    home,
    get,
    add,
    list,
    runner,
    async remove(id) {
      if (id === home.id)
        throw new AppError("conflict", "The folder that the server was started on cannot be removed.");
      known.delete(get(id).id);
      await db.updateTable("workspaces").set({ removed: 1 }).where("id", "=", id).execute();
      await runners.get(id)?.close();
      runners.delete(id);
    },
    borrow(folder, id) {
      const borrowed = source.borrow?.(folder, id === undefined ? undefined : get(id));
      return { runner: borrowed ?? runner(id ?? home.id), close: async () => borrowed?.close() };
    },
  };
}
