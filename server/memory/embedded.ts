import { sql } from "kysely";
import type { Episode, EpisodeFields, EpisodeQuery } from "@/lib/memory";
import type { Database } from "@/server/store/database";
import type { EpisodeStore } from "./store";
import { indexTerms, queryTerms } from "./terms";

const MAX_QUERY_TERMS = 32;
/** A word in more episodes than this tells little, and ranking them all would be slow. */
const COMMON = 1000;

/** Episodes in our own database, ranked by its full-text search. */
export class EmbeddedStore implements EpisodeStore {
  constructor(private readonly db: Database) {}

  add(scope: string, fields: EpisodeFields): Promise<void> {
    return this.db.transaction().execute(async (trx) => {
      const { id } = await trx
        .insertInto("episodes")
        .values({ ...fields, scope, created_at: Date.now() })
        .returning("id")
        .executeTakeFirstOrThrow();
      await sql`insert into episode_terms (rowid, terms) values (${BigInt(id)}, ${indexTerms(fields.content)})`.execute(
        trx,
      );
    });
  }

  async search(scopes: string[], { query, types, group_id, limit }: EpisodeQuery): Promise<Episode[]> {
    const wanted = sql.join(
      [
        sql`scope in (${sql.join(scopes)})`,
        ...(types?.length ? [sql`type in (${sql.join(types)})`] : []),
        ...(group_id ? [sql`group_id = ${group_id}`] : []),
      ],
      sql` and `,
    );
    // `cross join` keeps the index as the outer loop.
    const matching = (match: string) =>
      sql`from episode_terms cross join episodes on id = episode_terms.rowid where episode_terms match ${match} and ${wanted}`;
    const read = async (ids: ReturnType<typeof sql>): Promise<Episode[]> => {
      const { rows } = await sql<Omit<Episode, "id"> & { id: number }>`
        select id, type, content, source, group_id, created_at as createdAt
        from (${ids}) as found join episodes using (id) order by found.score, id desc limit ${limit}`.execute(this.db);
      return rows.map((row) => ({ ...row, id: String(row.id) }));
    };
    if (!query.trim())
      return read(sql`select id, 0 as score from episodes where ${wanted} order by id desc limit ${limit}`);

    const rare: string[] = [];
    const common: string[] = [];
    for (const term of queryTerms(query)
      .slice(0, MAX_QUERY_TERMS)
      .map((word) => `"${word}"`)) {
      const { rows } = await sql<{
        count: number;
      }>`select count(*) as count from (select 1 ${matching(term)} limit ${COMMON + 1})`.execute(this.db);
      const count = rows[0]?.count ?? 0;
      if (count > 0) (count > COMMON ? common : rare).push(term);
    }
    if (rare.length > 0)
      return read(
        sql`select id, bm25(episode_terms) as score ${matching(rare.join(" OR "))} order by score, id desc limit ${limit}`,
      );
    if (common.length === 0) return [];
    const newest = (match: string): Promise<Episode[]> =>
      read(sql`select id, 0 as score ${matching(match)} order by episode_terms.rowid desc limit ${limit}`);
    const withAll = await newest(common.join(" AND "));
    return withAll.length > 0 ? withAll : newest(common.join(" OR "));
  }

  async scopeOf(scopes: string[], id: string): Promise<string | null> {
    const row = await this.db
      .selectFrom("episodes")
      .select("scope")
      .where("id", "=", Number(id) || 0)
      .where("scope", "in", scopes)
      .executeTakeFirst();
    return row?.scope ?? null;
  }

  remove(_scope: string, id: string): Promise<void> {
    return this.db.transaction().execute(async (trx) => {
      await trx.deleteFrom("episodes").where("id", "=", Number(id)).execute();
      await sql`delete from episode_terms where rowid = ${BigInt(id)}`.execute(trx);
    });
  }
}
