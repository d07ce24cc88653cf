import type { z } from "zod";
import type { Deps } from "@/server/services";

export interface Setting<T> {
  get(): T;
  set(value: T): Promise<void>;
}

export interface Settings {
  /** A small JSON value under a key, read from memory and written through to the database. */
  define<T>(key: string, schema: z.ZodType<T>, initial: T): Setting<T>;
}

export async function loadSettings({ db }: Deps<"db">): Promise<Settings> {
  const rows = await db.selectFrom("settings").selectAll().execute();
  const values = new Map(rows.map((row) => [row.key, row.value]));
  return {
    define(key, schema, initial) {
      return {
        get() {
          const stored = values.get(key);
          return stored === undefined ? initial : schema.parse(JSON.parse(stored));
        },
        async set(next) {
          const value = JSON.stringify(schema.parse(next));
          values.set(key, value);
          await db
            .insertInto("settings")
            .values({ key, value })
            .onConflict((conflict) => conflict.column("key").doUpdateSet({ value }))
            .execute();
        },
      };
    },
  };
}
