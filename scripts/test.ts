import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { chromiumPath } from "@/test/support/chromium";
import { root } from "./build/step";

const VITEST_REPORT = join(root, ".cache/vitest.json");
const PLAYWRIGHT_REPORT = join(root, ".cache/playwright.json");

/** Every check runs even if an earlier one failed, so that one run shows all that is wrong. */
const CHECKS: [name: string, command: string][] = [
  ["lint", "biome ci --colors=off --error-on-warnings ."],
  ["types", "tsc"],
  ["unused code", "knip"],
  ["pinned agents", "tsx test/agents/install.ts"],
  ["unit and API tests", "vitest run --reporter=default --reporter=json --outputFile=.cache/vitest.json"],
  ["browser tests", `${chromiumPath() ? "" : "playwright install chromium && "}playwright test --reporter=list,json`],
];

for (const report of [VITEST_REPORT, PLAYWRIGHT_REPORT]) rmSync(report, { force: true });
const failed = CHECKS.filter(([name, command]) => {
  console.log(`\n== ${name}`);
  const env = { ...process.env, PLAYWRIGHT_JSON_OUTPUT_FILE: PLAYWRIGHT_REPORT };
  return spawnSync(command, { cwd: root, shell: true, stdio: "inherit", env }).status !== 0;
});
if (failed.length > 0) console.log(`\nFailed: ${failed.map(([name]) => name).join(", ")}`);

const unit: { numPassedTests: number; numFailedTests: number } = JSON.parse(readFileSync(VITEST_REPORT, "utf8"));
const { stats }: { stats: { expected: number; unexpected: number } } = JSON.parse(
  readFileSync(PLAYWRIGHT_REPORT, "utf8"),
);
console.log(`\n${unit.numPassedTests + stats.expected} passed, ${unit.numFailedTests + stats.unexpected} failed`);
process.exit(failed.length > 0 ? 1 : 0);
