import { names, requireKnown } from "./options";
import type { Call, Validator } from "./types";

const WIPES = /\bdrop\s+(database|schema)\b|\bflush(all|db)\b|\bdropDatabase\b|\bshutdown\b/i;
const DESTROYS = /\b(drop|truncate|delete|alter|update|grant|revoke|del|remove|deleteMany)\b/i;

/** The database may be anyone's, so even a query asks. Statements are matched by keyword, not parsed. */
function client(call: Call): void {
  const statements = [...call.args.map(({ text }) => text.replace(/^-[ce]/, "")), call.input ?? ""]
    .join(" ")
    .replace(/\/\*[^*]{0,200}\*\//g, " ");
  if (WIPES.test(statements)) call.report("deny", "Agents may not wipe or stop a database.");
  else if (DESTROYS.test(statements)) call.report("risky", "This changes or deletes data in a database.");
  else if (requireKnown(call))
    call.report("unknown", `${call.program} works on a database, which undo does not cover.`);
}

export const databaseValidators: Validator[] = [
  { programs: names("psql mysql mariadb mysqladmin sqlite3 duckdb redis-cli valkey-cli mongo mongosh"), check: client },
  { programs: ["dropdb", "dropuser"], check: (call) => call.report("deny", "Agents may not wipe or stop a database.") },
];
