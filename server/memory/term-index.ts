import { type RawBuilder, sql } from "kysely";
import type { Database } from "@/server/store/database";
import { isPostgres } from "@/server/store/engine";

/** It matches an episode that has at least one term of each list. Terms hold only letters, digits and marks. */
export type Expression = string[][];

type Sql = RawBuilder<unknown>;

/**
 * The database's own full-text index, `episode_terms`, whose `rowid` is an episode's id. It is handed finished terms,
 * so both databases find the same episodes.
 */
export interface TermIndex {
  /** The value of the `terms` column. */
  document(terms: string): Sql;
  matches(expression: Expression): Sql;
  /** A query with a row for each expression, in order, whose `ids` is a JSON list of up to `limit` matches. */
  idsOfEach(expressions: Expression[], limit: number): Sql;
  /** The `from`, `where` and order of a query for those of `ids` that are `wanted`, in the order given. */
  inOrder(ids: number[], wanted: Sql): Sql;
}

export function termIndexOf(db: Database): TermIndex {
  return isPostgres(db) ? tsvector : fts5;
}

const spelling =
  (quote: string, or: string, and: string) =>
  (expression: Expression): string =>
    expression.map((terms) => `(${terms.map((term) => quote + term + quote).join(or)})`).join(and);
const asMatch = spelling('"', " OR ", " AND ");
const asTsquery = spelling("'", " | ", " & ");

const fts5: TermIndex = {
  document: (terms) => sql`${terms}`,
  matches: (expression) => sql`episode_terms match ${asMatch(expression)}`,
  idsOfEach: (expressions, limit) => sql`
    select (
      select json_group_array(id)
      from (select rowid as id from episode_terms where episode_terms match term.value limit ${limit})
    ) as ids
    from json_each(${JSON.stringify(expressions.map(asMatch))}) as term`,
  // `cross join` keeps the left side as the outer loop, and so its order.
  inOrder: (ids, wanted) =>
    sql`from (select value from json_each(${JSON.stringify(ids)})) cross join episodes on id = value where ${wanted}`,
};

const tsvector: TermIndex = {
  document: (terms) => sql`array_to_tsvector(string_to_array(${terms}, ' '))`,
  matches: (expression) => sql`terms @@ ${asTsquery(expression)}::tsquery`,
  // With the limit inside, the planner may bet on a scan that stops early, which for a rare word reads every episode.
  idsOfEach: (expressions, limit) => sql`
    select (
      with found as materialized (select rowid from episode_terms where terms @@ term.query)
      select coalesce(json_agg(rowid), '[]')::text from (select rowid from found limit ${limit}) as first
    ) as ids
    from unnest(${expressions.map(asTsquery)}::tsquery[]) with ordinality as term(query, place) order by place`,
  inOrder: (ids, wanted) => sql`
    from unnest(${ids}::bigint[]) with ordinality as ranked(value, place) join episodes on id = value
    where ${wanted} order by place`,
};
