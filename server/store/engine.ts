import { type Kysely, PostgresIntrospector } from "kysely";

/** For the little that the two databases spell differently: full-text search, sequences and their catalogues. */
export function isPostgres(db: Pick<Kysely<unknown>, "introspection">): boolean {
  return db.introspection instanceof PostgresIntrospector;
}
