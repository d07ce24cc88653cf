import { AppError } from "@/lib/errors";
import { clipMiddle } from "@/lib/text/clip";
import type { Database } from "@/server/store/database";
import { fingerprint } from "./entries";

const MAX_KEPT_CHARS = 8_000_000;

/** Keeps the tool output that is too long for the model to take at once. */
export class Outputs {
  constructor(
    private readonly db: Database,
    private readonly sessionId: string,
  ) {}

  async clip(text: string, maxChars: number): Promise<string> {
    if (text.length <= maxChars) return text;
    const id = fingerprint(text);
    await this.db
      .insertInto("builtin_outputs")
      .values({ id, session_id: this.sessionId, text: clipMiddle(text, MAX_KEPT_CHARS).replaceAll("\0", "") })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    return clipMiddle(text, maxChars, `Page or search the whole with read_output, id "${id}".`);
  }

  /** Finds it in any session, for the sake of forks. An id is known only to those who were shown the output. */
  async read(id: string): Promise<string> {
    const row = await this.db.selectFrom("builtin_outputs").select("text").where("id", "=", id).executeTakeFirst();
    if (!row) throw new AppError("not_found", `No output is kept under the id "${id}".`);
    return row.text;
  }
}
