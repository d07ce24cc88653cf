import { basename } from "node:path";
import { nanoid } from "nanoid";
import { AppError } from "@/lib/errors";
import type { Deps } from "@/server/services";
import type { NewWorkspace, Workspace } from "./types";

export interface Entry {
  workspace: Workspace;
  removed: boolean;
  /** The name of its volume claim. Null for a folder of the server, and for a child, which is on its parent's. */
  volume: string | null;
}

/** The workspaces table, read from memory and written through. */
export interface Registry {
  /** Removed ones too, oldest first. */
  entries(): Entry[];
  list(): Workspace[];
  find(id: string): Workspace | undefined;
  get(id: string): Workspace;
  /** A root that is known keeps its id and name, and is no longer removed. */
  save(folder: NewWorkspace, volume?: string): Promise<Workspace>;
  change(id: string, change: { removed?: true; volume?: string | null }): Promise<void>;
}

export const newWorkspaceId = (): string => nanoid(12);

export async function loadRegistry({ db }: Deps<"db">): Promise<Registry> {
  const rows = await db.selectFrom("workspaces").selectAll().orderBy("added_at").execute();
  const entries = new Map<string, Entry>();

  function remember({ id, name, root, parent_id, removed, volume }: (typeof rows)[number]): Workspace {
    const workspace = { id, name, root, parentId: parent_id };
    entries.set(id, { workspace, removed: removed === 1, volume });
    return workspace;
  }
  for (const row of rows) remember(row);

  function find(id: string): Workspace | undefined {
    const entry = entries.get(id);
    return entry?.removed ? undefined : entry?.workspace;
  }

  return {
    find,
    entries: () => [...entries.values()],
    list: () => [...entries.values()].flatMap(({ workspace, removed }) => (removed ? [] : workspace)),
    get(id) {
      const workspace = find(id);
      if (!workspace) throw new AppError("not_found", `There is no workspace "${id}".`);
      return workspace;
    },
    async save({ id = newWorkspaceId(), root, name = basename(root) || root, parentId }, volume) {
      const row = await db
        .insertInto("workspaces")
        .values({ id, name, root, parent_id: parentId ?? null, removed: 0, volume, added_at: Date.now() })
        .onConflict((conflict) => conflict.column("root").doUpdateSet({ removed: 0, volume }))
        .returningAll()
        .executeTakeFirstOrThrow();
      return remember(row);
    },
    async change(id, { removed, volume }) {
      const entry = entries.get(id);
      // No call finds it while the database is written.
      if (entry && removed) entry.removed = true;
      const update = db.updateTable("workspaces").set({ removed: removed && 1, volume });
      remember(await update.where("id", "=", id).returningAll().executeTakeFirstOrThrow());
    },
  };
}
