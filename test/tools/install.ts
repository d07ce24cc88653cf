import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { modernNode, TOOLS, type Tool, toolFolder } from "./locations";

function isInstalled(tool: Tool): boolean {
  const records = join(toolFolder(tool), "conda-meta");
  const present = existsSync(records) ? readdirSync(records) : [];
  return TOOLS[tool].every((pin) => present.some((record) => record.startsWith(`${pin.replace("=", "-")}-`)));
}

/** Installs the programs that are missing or at another version. False if one could not be had. */
export function installTools(): boolean {
  const needed = (Object.keys(TOOLS) as Tool[]).filter((tool) => tool !== "node24" || modernNode !== process.execPath);
  for (const tool of needed.filter((tool) => !isInstalled(tool))) {
    const pins = TOOLS[tool];
    console.log(`Installing ${pins.join(", ")} from conda-forge`);
    rmSync(toolFolder(tool), { recursive: true, force: true });
    const args = ["create", "--yes", "--quiet", "--prefix", toolFolder(tool), "--channel", "conda-forge", ...pins];
    const { status, error } = spawnSync("micromamba", args, { stdio: "inherit" });
    if (status !== 0) console.error(`The tests need ${pins.join(", ")}.${error ? " Install micromamba first." : ""}`);
  }
  return needed.every(isInstalled);
}
