/** Installs the pinned agents, and a Node that is new enough for Codex. Does nothing when both are in place. */
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { agentsFolder, CONDA_NODE, modernNode } from "./locations";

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

if (!existsSync(modernNode)) {
  console.log("Installing Node 24 from conda-forge, for Codex");
  const prefix = dirname(dirname(CONDA_NODE));
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", "nodejs=24"];
  if (spawnSync("micromamba", args, { stdio: "inherit" }).status !== 0) {
    console.error("The Codex tests need Node 22 or later. Run the tests with it, or install micromamba to fetch it.");
    process.exit(1);
  }
}
