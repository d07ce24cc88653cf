/** Installs the pinned agents, a Node that is new enough for Codex, and grpcurl. Skips what is in place. */
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { agentsFolder, CONDA_BIN, CONDA_NODE, modernNode } from "./locations";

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

function installFromCondaForge(spec: string, bin: string, otherwise: string): void {
  console.log(`Installing ${spec} from conda-forge`);
  const args = ["create", "--yes", "--quiet", "--prefix", dirname(bin), "--channel", "conda-forge", spec];
  if (spawnSync("micromamba", args, { stdio: "inherit" }).status === 0) return;
  console.error(`${otherwise}, or install micromamba to fetch it.`);
  process.exitCode = 1;
}

if (!existsSync(modernNode)) {
  installFromCondaForge(
    "nodejs=24",
    dirname(CONDA_NODE),
    "The Codex tests need Node 22 or later. Run the tests with it",
  );
}
if (spawnSync("grpcurl", ["-version"], { env: { PATH: `/usr/bin:${CONDA_BIN}` } }).status !== 0) {
  installFromCondaForge("grpcurl", CONDA_BIN, "The gRPC tests need grpcurl. Put it in /usr/bin");
}
