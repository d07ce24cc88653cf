// Plain JavaScript, because it runs before anything is installed.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");

/**
 * Runs npm in the checkout, and ends this process if it fails.
 * @param {string[]} args
 * @returns {Promise<void>}
 */
export async function npm(...args) {
  // During `npm install --global <git url>`, npm hands its own --global down to us.
  const [status] = await once(
    spawn("npm", ["--global=false", ...args], { cwd: root, stdio: ["ignore", 2, 2] }),
    "exit",
  );
  if (status !== 0) process.exit(status ?? 1);
}

/**
 * @param {string} lockFile
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function packagesIn(lockFile) {
  const path = join(root, lockFile);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {};
}

/** @returns {Promise<void>} */
export async function installPackages() {
  const installed = packagesIn("node_modules/.package-lock.json");
  const stale = Object.entries(packagesIn("package-lock.json")).some(
    ([path, { version, optional }]) => path !== "" && !optional && installed[path]?.version !== version,
  );
  if (!stale) return;
  console.error("Installing packages…");
  await npm("ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error");
}

/**
 * The SQLite module is built for one major version of Node.
 * @returns {Promise<void>}
 */
export async function installSqlite() {
  const probe = spawnSync(process.execPath, ["-e", 'new (require("better-sqlite3"))(":memory:")'], { cwd: root });
  if (probe.status === 0) return;
  console.error("Preparing SQLite for this version of Node. This can take two minutes…");
  await npm("rebuild", "better-sqlite3", "--ignore-scripts=false", "--loglevel=error");
}
