import { spawnSync } from "node:child_process";
import { cpus, networkInterfaces, totalmem } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { chromium } from "@playwright/test";
import { messageOf } from "@/lib/errors";
import { chromiumPath } from "@/test/support/chromium";
import { createScratch } from "@/test/support/workspace";
import { MEASURES } from "./measures";
import { startBenchModel } from "./model";
import { codeServer } from "./products/code-server";
import { opencode } from "./products/opencode";
import { wheelhouse } from "./products/wheelhouse";
import { generateWorkspace } from "./workspace";

/** A product that never shows what a measure waits for must not stop the run. */
const MEASURE_LIMIT_MS = 180_000;
const FIRST_PORT = 47_310;

const { values: options } = parseArgs({
  options: {
    files: { type: "string", default: "10000" },
    only: { type: "string", default: Object.keys(MEASURES).join() },
    opencode: { type: "boolean", default: false },
    "code-server": { type: "string" },
  },
});
const peers = [
  ...(options.opencode ? [opencode] : []),
  ...(options["code-server"] ? [codeServer(options["code-server"])] : []),
];

// The peers would call home, so with them everything runs in a network that has only loopback.
if (peers.length > 0 && Object.keys(networkInterfaces()).some((name) => name !== "lo")) {
  const again = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const isolated = ["--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...again];
  process.exit(spawnSync("unshare", isolated, { stdio: "inherit" }).status ?? 1);
}

const products = [wheelhouse, ...peers];
const results = new Map<string, number[]>();
const scratch = createScratch();
const { env } = scratch;
generateWorkspace(scratch.folder, Number(options.files), env);
const model = await startBenchModel();

for (const [name, measure] of Object.entries(MEASURES).filter(([key]) => options.only.split(",").includes(key))) {
  for (const [column, product] of products.entries()) {
    const port = FIRST_PORT + column;
    const site = {
      folder: scratch.folder,
      dataDir: join(scratch.base, product.name),
      env,
      port,
      url: `http://127.0.0.1:${port}/`,
      modelUrl: model.url,
    };
    const record = (line: string, value: number): void => {
      results.set(line, Object.assign(results.get(line) ?? products.map(() => Number.NaN), { [column]: value }));
      console.error(`${product.name}: ${line}: ${format(value)}`);
    };
    const browser = await chromium.launch({ executablePath: chromiumPath() });
    const limit = setTimeout(() => browser.close(), MEASURE_LIMIT_MS);
    await measure({ product, site, browser, record }).catch((error: unknown) => {
      console.error(`${product.name}: "${name}" failed: ${messageOf(error)}`);
      process.exitCode = 1;
    });
    clearTimeout(limit);
    await browser.close();
  }
}
model.stop();
scratch.remove();

console.log(
  `\n${Number(options.files).toLocaleString("en")} files, ${cpus().length} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}\n`,
);
const header = [
  "Measure (ms unless marked)",
  ...products.map(({ name }) => name),
  ...(peers.length > 0 ? ["Best peer ÷ Wheelhouse"] : []),
];
const rows = [...results].map(([line, [ours = Number.NaN, ...theirs]]) => {
  const best = Math.min(...theirs.filter(Number.isFinite));
  return [line, ...[ours, ...theirs].map(format), ...(peers.length > 0 ? [format(best / ours)] : [])];
});
for (const row of [header, header.map(() => "---"), ...rows]) console.log(`| ${row.join(" | ")} |`);

// A measure that failed may have left a client connected.
process.exit();

function format(value: number): string {
  return Number.isFinite(value)
    ? value.toLocaleString("en", { maximumFractionDigits: value < 1 ? 2 : value < 10 ? 1 : 0 })
    : "";
}
