import { resolve } from "node:path";
import { AppError } from "@/lib/errors";
import type { Config } from "@/server/config";
import { parseFlags, parseOptions } from "@/server/options";

const HELP = `Usage: wheelhouse backup <file> [--data-dir <path>]
       wheelhouse restore <file> [--data-dir <path>]
       wheelhouse doctor [folder] [the options that the server is started with]

  backup   Writes the data folder to a .tar.gz file. The server may be running.
  restore  Unpacks that file into a new or empty data folder.
  doctor   Checks this machine, the data folder and the public address.`;

/** Runs `backup`, `restore` or `doctor`, and resolves to the exit code. */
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
  if (positionals.length !== 1 || !positionals[0]) {
    throw new AppError("bad_request", `Name one file, as in: wheelhouse ${command} wheelhouse.tar.gz`);
  }
  const file = resolve(positionals[0]);
  const { dataDir } = parseOptions(args, process.cwd());
  if (command === "backup") {
    await (await import("./backup")).backUp({ dataDir, file, version: where.version });
    console.log(`Wrote ${file}\nIt holds the key to your stored secrets. Keep it private.`);
  } else {
    const { createdAt, version } = await (await import("./restore")).restore({ dataDir, file });
    console.log(`Restored the backup of ${createdAt} (Wheelhouse ${version}) to ${dataDir}`);
  }
  return 0;
}
