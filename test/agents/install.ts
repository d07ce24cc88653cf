/** Installs the pinned agents, and then the other programs that tests run. Skips what is in place. */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installTools } from "@/test/tools/install";
import { agentsFolder } from "./locations";

const stamp = join(agentsFolder, "node_modules", ".installed-lock");
const wanted = createHash("sha256")
  .update(readFileSync(join(agentsFolder, "package-lock.json")))
  .update(`${process.platform} ${process.arch}`)
  .digest("hex");

if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== wanted) {
  console.log("Installing the agents that the tests run against (about 1.5 GB)");
  execFileSync("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"], {
    cwd: agentsFolder,
    stdio: "inherit",
  });
  writeFileSync(stamp, wanted);
}

if (!installTools()) process.exitCode = 1;
