import { type RawBuilder, sql } from "kysely";
import type { Episode, EpisodeFields, EpisodeQuery } from "@/lib/memory";
import type { Database } from "@/server/store/database";
import { byRarity, withLengths } from "./rank";
import type { EpisodeStore } from "./store";
import { type Expression, type TermIndex, termIndexOf } from "./term-index";
import { filterTerms, indexTerms, queryTerms } from "./terms";

const MAX_QUERY_TERMS = 192;
/** A word in more episodes than this tells little, and ranking them all would be slow. */
const COMMON = 1000;
/** How many matches one search reads, over all its words. The more words, the rarer each must be to count. */
const MAX_MATCHES = 8000;
const MAX_COMMON_TERMS = 8;
/** The best matches are read, and ranked again with their lengths. */
const MIN_SHORTLIST = 50;
const EPISODES_PER_INSERT = 200;

/** Episodes in our own database, found by its full-text index. */
export class EmbeddedStore implements EpisodeStore {
  readonly #index: TermIndex;

  constructor(private readonly db: Database) {
    this.#index = termIndexOf(db);
  }

  add(scope: string, fields: EpisodeFields): Promise<void> {
    return this.db.transaction().execute(async (trx) => {
      await trx
        .insertInto("episodes")
        .values({ ...fields, scope, created_at: Date.now() })
        .execute();
      // Not the id that the insert could return: a transaction that is run again is given another.
      const terms = this.#index.document(indexTerms(scope, fields));
      await sql`insert into episode_terms (rowid, terms) select max(id), ${terms} from episodes`.execute(trx);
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
        select episodes.id, type, content, source, group_id, created_at as "createdAt" ${rest}`.execute(this.db);
      return rows.map((row) => ({ ...row, id: String(row.id) }));
    };
    if (!query.trim()) {
      const ids = sql`select id from episodes where ${wanted} order by id desc limit ${limit}`;
      return read(sql`from episodes where id in (${ids}) order by id desc`);
    }

    const terms = queryTerms(scopes, query, MAX_QUERY_TERMS);
    if (terms.length === 0) return [];
    const most = Math.min(COMMON, Math.floor(MAX_MATCHES / terms.length));
    const matches = await this.#matches(terms, most + 1);
    const scores = byRarity(matches.filter((ids) => ids.length <= most));
    const ranked = this.#index.inOrder([...scores.keys()], wanted);
    const shortlist = await read(sql`${ranked} limit ${Math.max(limit, MIN_SHORTLIST)}`);
    if (shortlist.length > 0) return withLengths(shortlist, scores).slice(0, limit);

    const common = terms.filter((_, index) => (matches[index]?.length ?? 0) > most).slice(0, MAX_COMMON_TERMS);
    if (common.length === 0) return [];
    const newest = (expression: Expression): Promise<Episode[]> =>
      read(sql`
        from episode_terms cross join episodes
        where id = episode_terms.rowid and ${this.#index.matches([...expression, ...filterTerms(asked)])} and ${wanted}
        order by episode_terms.rowid desc limit ${limit}`);
    const withAll = await newest(common);
    return withAll.length > 0 || common.length === 1 ? withAll : newest([common.flat()]);
  }

  /** For each word, the ids of episodes that have it. */
  async #matches(words: Expression, limit: number): Promise<number[][]> {
    const each = words.map((terms) => [terms]);
    const { rows } = await sql<{ ids: string }>`${this.#index.idsOfEach(each, limit)}`.execute(this.db);
    return rows.map(({ ids }) => JSON.parse(ids));
  }

  async scopeOf(scopes: string[], id: string): Promise<string | null> {
    const row = await this.db
      .selectFrom("episodes")
      .select("scope")
      .where("id", "=", Number.isSafeInteger(Number(id)) ? Number(id) : 0)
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

/** Fills an empty index from the episodes, as after they were copied from another database. */
export async function indexEpisodes(db: Database): Promise<void> {
  const index = termIndexOf(db);
  const episodes = db.selectFrom("episodes").selectAll().orderBy("id").limit(EPISODES_PER_INSERT);
  for (let after = 0; ; ) {
    const page = await episodes.where("id", ">", after).execute();
    if (page.length === 0) return;
    const rows = page.map((row) => sql`(${BigInt(row.id)}, ${index.document(indexTerms(row.scope, row))})`);
    await sql`insert into episode_terms (rowid, terms) values ${sql.join(rows)}`.execute(db);
    after = page.at(-1)?.id ?? after;
  }
}
