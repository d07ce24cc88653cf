import { type RawBuilder, sql } from "kysely";
import type { Episode, EpisodeFields, EpisodeQuery } from "@/lib/memory";
import type { Database } from "@/server/store/database";
import { byRarity, withLengths } from "./rank";
import type { EpisodeStore } from "./store";
import { filterTerms, indexTerms, queryTerms } from "./terms";

const MAX_QUERY_TERMS = 192;
/** A word in more episodes than this tells little, and ranking them all would be slow. */
const COMMON = 1000;
/** How many matches one search reads, over all its words. The more words, the rarer each must be to count. */
const MAX_MATCHES = 8000;
const MAX_COMMON_TERMS = 8;
/** The best matches are read, and ranked again with their lengths. */
const MIN_SHORTLIST = 50;

/** Episodes in our own database, found by its full-text index. */
export class EmbeddedStore implements EpisodeStore {
  constructor(private readonly db: Database) {}

  add(scope: string, fields: EpisodeFields): Promise<void> {
    return this.db.transaction().execute(async (trx) => {
      const { id } = await trx
        .insertInto("episodes")
        .values({ ...fields, scope, created_at: Date.now() })
        .returning("id")
        .executeTakeFirstOrThrow();
      await sql`insert into episode_terms (rowid, terms) values (${BigInt(id)}, ${indexTerms(scope, fields)})`.execute(
        trx,
      );
    });
  }

  async search(scopes: string[], asked: EpisodeQuery): Promise<Episode[]> {
    const { query, types, group_id, limit } = asked;
    const wanted = sql.join(
      [
        sql`scope in (${sql.join(scopes)})`,
        ...(types?.length ? [sql`type in (${sql.join(types)})`] : []),
        ...(group_id ? [sql`group_id = ${group_id}`] : []),
      ],
      sql` and `,
    );
    const read = async (rest: RawBuilder<unknown>): Promise<Episode[]> => {
      const { rows } = await sql<Omit<Episode, "id"> & { id: number }>`
        select episodes.id, type, content, source, group_id, created_at as createdAt ${rest}`.execute(this.db);
      return rows.map((row) => ({ ...row, id: String(row.id) }));
    };
    if (!query.trim()) {
      const ids = sql`select id from episodes where ${wanted} order by id desc limit ${limit}`;
      return read(sql`from episodes where id in (${ids}) order by id desc`);
    }

    const terms = queryTerms(scopes, query, MAX_QUERY_TERMS);
    const most = Math.min(COMMON, Math.floor(MAX_MATCHES / terms.length));
    const matches = await this.#matches(terms, most + 1);
    const scores = byRarity(matches.filter((ids) => ids.length <= most));
    // `cross join` keeps the left side as the outer loop, and so its order.
    const shortlist = await read(sql`
      from (select value from json_each(${JSON.stringify([...scores.keys()])})) cross join episodes on id = value
      where ${wanted} limit ${Math.max(limit, MIN_SHORTLIST)}`);
    if (shortlist.length > 0) return withLengths(shortlist, scores).slice(0, limit);

    const common = terms.filter((_, index) => (matches[index]?.length ?? 0) > most).slice(0, MAX_COMMON_TERMS);
    if (common.length === 0) return [];
    const newest = (match: string): Promise<Episode[]> =>
      read(sql`
        from episode_terms cross join episodes on id = episode_terms.rowid
        where episode_terms match ${[`(${match})`, ...filterTerms(asked)].join(" AND ")} and ${wanted}
        order by episode_terms.rowid desc limit ${limit}`);
    const withAll = await newest(common.join(" AND "));
    return withAll.length > 0 || common.length === 1 ? withAll : newest(common.join(" OR "));
  }

  /** For each term, the ids of episodes that have it. */
  async #matches(terms: string[], limit: number): Promise<number[][]> {
    const { rows } = await sql<{ ids: string }>`
      select (
        select json_group_array(id)
        from (select rowid as id from episode_terms where episode_terms match term.value limit ${limit})
      ) as ids
      from json_each(${JSON.stringify(terms)}) as term`.execute(this.db);
    return rows.map(({ ids }) => JSON.parse(ids));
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
