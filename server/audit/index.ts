import { sql } from "kysely";
import { nanoid } from "nanoid";
import type { AuditEntry, AuditFilter } from "@/lib/audit";
import { createEmitter } from "@/lib/emitter";
import type { Deps } from "@/server/services";

export const AUDIT_PAGE = 50;
const MAX_AUDIT_CHARS = 20_000;
const MAX_NAME_CHARS = 320;
/** Anyone who can reach the server can fail to sign in, and must not be able to fill its disk that way. */
export const MAX_FAILED_SIGN_INS_A_MINUTE = 60;

/** Of each kind. Failed sign-ins count apart, so that a stranger cannot push anything else out. */
const MAX_ENTRIES = 250_000;
const TRIM_EVERY = 1_000;

export type NewAuditEntry = Pick<AuditEntry, "kind" | "action"> & Partial<Omit<AuditEntry, "at">>;

export interface Audit {
  /**
   * Returns the entry's id; recording with that `id` again completes the entry. Texts are cleared of secrets and cut
   * to length. It never throws, and a later read sees the entry.
   */
  record(entry: NewAuditEntry): string;
  /** Newest first. `next` is the `before` of the following page. */
  page(filter: AuditFilter, before?: string, size?: number): Promise<{ entries: AuditEntry[]; next: string | null }>;
  onRecord(listener: (entry: AuditEntry) => void): () => void;
}

export function createAudit(
  { db, log, redactor, lifetime }: Deps<"db" | "log" | "redactor" | "lifetime">,
  maxEntries = MAX_ENTRIES,
): Audit {
  const recorded = createEmitter<AuditEntry>();
  let writing: Promise<unknown> = Promise.resolve();
  let last = { at: 0, count: 0 };
  let failures = { minute: 0, count: 0 };
  const stored = new Map<string, number>();
  lifetime.onClose(() => writing);

  /** Now and then, drops the oldest entries that count together with this one. */
  async function trim({ kind, outcome }: AuditEntry): Promise<void> {
    const failed = kind === "sign_in" && outcome !== "ok";
    const count = stored.get(`${kind} ${failed}`) ?? 0;
    stored.set(`${kind} ${failed}`, count + 1);
    if (count % Math.min(TRIM_EVERY, maxEntries) !== 0) return;
    let alike = db.selectFrom("audit_entries").select("id").where("kind", "=", kind);
    if (kind === "sign_in") alike = alike.where("entry", failed ? "not like" : "like", '%"outcome":"ok"%');
    const newestDropped = await alike.orderBy("id", "desc").limit(1).offset(maxEntries).executeTakeFirst();
    if (newestDropped)
      await db
        .deleteFrom("audit_entries")
        .where("id", "in", alike.where("id", "<=", newestDropped.id))
        .execute();
  }

  function nextId(): string {
    const now = Date.now();
    last = now > last.at ? { at: now, count: 0 } : { at: last.at, count: last.count + 1 };
    return `${last.at}-${String(last.count).padStart(6, "0")}-${nanoid(6)}`;
  }

  function clean(text: string, limit: number): string {
    const safe = redactor.redact(text.replaceAll("\0", "\uFFFD"));
    return safe.length > limit ? `${safe.slice(0, limit)}… (${safe.length} characters)` : safe;
  }

  function store(given: NewAuditEntry, id: string): void {
    const limit = given.kind === "sign_in" ? MAX_NAME_CHARS : MAX_AUDIT_CHARS;
    const entry: AuditEntry = {
      id,
      at: Number.parseInt(id, 10),
      kind: given.kind,
      action: given.action,
      outcome: given.outcome ?? "ok",
      actor: given.actor ? { id: given.actor.id, name: clean(given.actor.name, MAX_NAME_CHARS) } : null,
      target: clean(given.target ?? "", limit),
      detail: clean(given.detail ?? "", limit),
      address: given.address ?? null,
      workspaceId: given.workspaceId ?? null,
      sessionId: given.sessionId ?? null,
    };
    const { action, outcome, actor, target, detail, address, workspaceId, sessionId } = entry;
    const words = [action, outcome, actor?.name, actor?.id, target, detail, address, workspaceId, sessionId];
    const row = { kind: entry.kind, search_text: words.join("\n").toLowerCase(), entry: JSON.stringify(entry) };
    const insert = db
      .insertInto("audit_entries")
      .values({ id, ...row })
      .onConflict((conflict) => conflict.column("id").doUpdateSet(row));
    writing = writing
      .then(() => insert.execute())
      .then(() => trim(entry))
      .catch((error: unknown) => log.error({ err: error, entry }, "Could not store an audit entry"));
    if (!given.id) recorded.emit(entry);
  }

  return {
    onRecord: recorded.on,

    record(entry) {
      const id = entry.id ?? nextId();
      if (entry.kind === "sign_in" && (entry.outcome ?? "ok") !== "ok") {
        const minute = Math.floor(Date.now() / 60_000);
        failures = { minute, count: minute === failures.minute ? failures.count + 1 : 1 };
        const excess = failures.count - MAX_FAILED_SIGN_INS_A_MINUTE;
        const detail = "Further failed sign-ins in this minute are not recorded.";
        if (excess === 1) store({ ...entry, action: "sign_in.flood", detail }, id);
        if (excess > 0) return id;
      }
      store(entry, id);
      return id;
    },

    async page({ query, kind }, before, size = AUDIT_PAGE) {
      await writing;
      let select = db
        .selectFrom("audit_entries")
        .select("entry")
        .orderBy("id", "desc")
        .limit(size + 1);
      if (kind) select = select.where("kind", "=", kind);
      if (before) select = select.where("id", "<", before);
      for (const word of query.toLowerCase().split(/\s+/).filter(Boolean)) {
        select = select.where(sql<boolean>`search_text like ${`%${word.replace(/[!%_]/g, "!$&")}%`} escape '!'`);
      }
      const rows = await select.execute();
      const entries = rows.slice(0, size).map((row): AuditEntry => JSON.parse(row.entry));
      return { entries, next: rows.length > size ? (entries.at(-1)?.id ?? null) : null };
    },
  };
}
