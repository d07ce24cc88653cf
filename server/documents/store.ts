import { DAY_MS } from "@/lib/days";
import type { Encoding } from "@/lib/text/encodings";
import type { Database } from "@/server/store/database";

export interface FileKey {
  workspaceId: string;
  path: string;
}

/** A write to the file that may or may not have happened. It did if the file's text has this digest. */
export interface PendingSave {
  digest: string;
  /** What the ancestor is after it. */
  ancestor: string;
}

export interface Draft {
  epoch: string;
  /** Yjs updates, which may be applied in any order. */
  updates: Uint8Array[];
  ancestor: string;
  dirty: boolean;
  saving: PendingSave | null;
}

/** A saved document's history is kept this long, for editors that are offline with it. */
const SAVED_DRAFT_MS = DAY_MS;

/** Unsaved text and chosen encodings, in the database. */
export class DocumentStore {
  constructor(private readonly db: Database) {}

  async draft({ workspaceId, path }: FileKey): Promise<Draft | null> {
    const row = await this.db
      .selectFrom("drafts")
      .select(["epoch", "state", "ancestor", "dirty", "saving"])
      .where("workspace_id", "=", workspaceId)
      .where("path", "=", path)
      .executeTakeFirst();
    if (!row) return null;
    const changes = await this.db.selectFrom("draft_changes").select("change").where("epoch", "=", row.epoch).execute();
    const updates = [row.state, ...changes.map(({ change }) => change)].map((text) => Buffer.from(text, "base64"));
    return {
      epoch: row.epoch,
      updates,
      ancestor: row.ancestor,
      dirty: row.dirty === 1,
      saving: JSON.parse(row.saving),
    };
  }

  /** Replaces the draft. A crash between the two steps leaves changes that the state already holds, which is harmless. */
  async snapshot(key: FileKey, draft: Omit<Draft, "updates"> & { state: Uint8Array }): Promise<void> {
    const { epoch, ancestor } = draft;
    const values = {
      state: base64(draft.state),
      ancestor,
      dirty: Number(draft.dirty),
      saving: JSON.stringify(draft.saving),
      stored_at: Date.now(),
    };
    await this.db
      .insertInto("drafts")
      .values({ epoch, workspace_id: key.workspaceId, path: key.path, ...values })
      .onConflict((conflict) => conflict.column("epoch").doUpdateSet(values))
      .execute();
    await this.db.deleteFrom("draft_changes").where("epoch", "=", epoch).execute();
  }

  async append(epoch: string, update: Uint8Array): Promise<void> {
    await this.db
      .insertInto("draft_changes")
      .values({ epoch, change: base64(update) })
      .execute();
  }

  async unsavedPaths(workspaceId: string): Promise<string[]> {
    const rows = await this.db
      .selectFrom("drafts")
      .select("path")
      .where("workspace_id", "=", workspaceId)
      .where("dirty", "=", 1)
      .orderBy("path")
      .execute();
    return rows.map(({ path }) => path);
  }

  async sweep(): Promise<void> {
    await this.db
      .deleteFrom("drafts")
      .where("dirty", "=", 0)
      .where("stored_at", "<", Date.now() - SAVED_DRAFT_MS)
      .execute();
  }

  async encoding({ workspaceId, path }: FileKey): Promise<Encoding | null> {
    const row = await this.db
      .selectFrom("file_encodings")
      .select("encoding")
      .where("workspace_id", "=", workspaceId)
      .where("path", "=", path)
      .executeTakeFirst();
    return (row?.encoding as Encoding | undefined) ?? null;
  }

  async setEncoding({ workspaceId, path }: FileKey, encoding: Encoding): Promise<void> {
    await this.db
      .insertInto("file_encodings")
      .values({ workspace_id: workspaceId, path, encoding })
      .onConflict((conflict) => conflict.columns(["workspace_id", "path"]).doUpdateSet({ encoding }))
      .execute();
  }

  /** `rename` gives a path's new name, or null if it stays. Unsaved text at the new name is never replaced. */
  async move(workspaceId: string, rename: (path: string) => string | null): Promise<void> {
    const unsaved = new Set(await this.unsavedPaths(workspaceId));
    await this.db.transaction().execute(async (trx) => {
      for (const table of ["drafts", "file_encodings"] as const) {
        for (const { path } of await trx
          .selectFrom(table)
          .select("path")
          .where("workspace_id", "=", workspaceId)
          .execute()) {
          const to = rename(path);
          if (to === null) continue;
          const stays = table === "drafts" && unsaved.has(to);
          if (stays && unsaved.has(path)) continue;
          await trx
            .deleteFrom(table)
            .where("workspace_id", "=", workspaceId)
            .where("path", "=", stays ? path : to)
            .execute();
          await trx
            .updateTable(table)
            .set({ path: to })
            .where("workspace_id", "=", workspaceId)
            .where("path", "=", path)
            .execute();
        }
      }
    });
  }
}

function base64(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString("base64");
}
