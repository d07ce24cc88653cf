import { resolve } from "node:path";
import { AppError } from "@/lib/errors";
import { type Config, takeDatabaseUrl } from "@/server/config";
import { parseFlags, parseOptions } from "@/server/options";
import { DATABASE } from "@/server/store/data-folder";

const HELP = `Usage: wheelhouse backup <file> [--data-dir <path>]
       wheelhouse restore <file> [--data-dir <path>]
       wheelhouse doctor [folder] [the options that the server is started with]
       wheelhouse move-to-postgres [--data-dir <path>]

  backup            Writes the data folder and the database to a .tar.gz file. The server may be running.
  restore           Unpacks that file into a new or empty data folder, and an empty database.
  doctor            Checks this machine, the data folder, the database and the public address.
  move-to-postgres  Copies a stopped server's SQLite database into the empty one that DATABASE_URL names.

Run each with the DATABASE_URL that the server has, if it has one.`;

/** Runs one of these commands, and resolves to the exit code. */
export async function opsCommand(
  [command, ...args]: string[],
  where: Pick<Config, "packageRoot" | "version" | "env" | "dev">,
): Promise<number> {
  if (args.includes("--help") || args.includes("-h")) {
    console.log(HELP);
    return 0;
  }
  if (command === "doctor") {
    const { doctor } = await import("./doctor");
    const findings = await doctor({ ...parseOptions(args, process.cwd()), ...where });
    for (const { verdict, name, text } of findings) console.log(`${verdict.padEnd(5)} ${name.padEnd(15)} ${text}`);
    return findings.some(({ verdict }) => verdict === "FAIL") ? 1 : 0;
  }

  const { positionals } = parseFlags(args, { "data-dir": { type: "string" } });
  const { dataDir } = parseOptions(args, process.cwd());
  const databaseUrl = takeDatabaseUrl(where);
  if (command === "move-to-postgres") {
    if (!databaseUrl || positionals.length > 0)
      throw new AppError("bad_request", "Name the PostgreSQL database in DATABASE_URL, and the folder as --data-dir.");
    const { rows, database } = await (await import("./postgres")).moveToPostgres(dataDir, databaseUrl);
    console.log(`Moved ${rows} rows to ${database}, and read them back to compare.`);
    console.log(`Start the server with the same DATABASE_URL and data folder. Its ${DATABASE} is no longer used.`);
    return 0;
  }
  if (positionals.length !== 1 || !positionals[0]) {
    throw new AppError("bad_request", `Name one file, as in: wheelhouse ${command} wheelhouse.tar.gz`);
  }
  const file = resolve(positionals[0]);
  if (command === "backup") {
    await (await import("./backup")).backUp({ dataDir, file, databaseUrl, version: where.version });
    console.log(`Wrote ${file}\nIt holds the key to your stored secrets. Keep it private.`);
  } else {
    const { createdAt, version } = await (await import("./restore")).restore({ dataDir, file, databaseUrl });
    console.log(`Restored the backup of ${createdAt} (Wheelhouse ${version}) to ${dataDir}`);
  }
  return 0;
}
