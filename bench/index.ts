import { spawnSync } from "node:child_process";
import { cpus, networkInterfaces, totalmem } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { parseArgs, stripVTControlCharacters } from "node:util";
import { chromium } from "@playwright/test";
import { messageOf } from "@/lib/errors";
import { chromiumPath } from "@/test/support/chromium";
import { type Company, MEASURES, type Measures } from "./measures";
import { startBenchModel } from "./model";
import { codeServer } from "./products/code-server";
import { opencode } from "./products/opencode";
import { wheelhouse, wheelhouseTeam } from "./products/wheelhouse";
import { formatFigure, type Group, LAST_RUN, OURS, PEERS, type Results, writeResults } from "./results";
import { killProducts } from "./server";
import { Sites, type Subject } from "./subjects";
import { tables } from "./tables";

/** A product that never shows what a measure waits for must not stop the run. */
const GROUP_LIMIT_MS = 150_000;
const OPT_IN_LIMIT_MS = 900_000;

const { values: options } = parseArgs({
  options: {
    files: { type: "string", default: "10000" },
    only: { type: "string" },
    opencode: { type: "boolean", default: false },
    "code-server": { type: "string" },
    team: { type: "boolean", default: false },
    large: { type: "boolean", default: false },
  },
});
const files = Number(options.files);
if (!Number.isInteger(files) || files < 10_000) refuse("--files takes a whole number, 10000 or more.");
const chosen = (options.only?.split(",") ?? Object.keys(MEASURES).filter((name) => !MEASURES[name]?.optIn)).map(
  (name): [string, Measures] => [
    name,
    MEASURES[name] ?? refuse(`There is no group "${name}". The groups are ${Object.keys(MEASURES).join(", ")}.`),
  ],
);
const peers = [options.opencode ? opencode : [], options["code-server"] ? codeServer(options["code-server"]) : []];
const ours: Subject = { name: OURS, product: wheelhouse, files };
const company: Record<Company, Subject[]> = {
  peers: peers.flat().map((product) => ({ name: product.name, product, files })),
  team: options.team ? [{ name: "With `--team`", product: wheelhouseTeam, files }] : [],
  large: options.large ? [{ ...ours, name: `${(10 * files).toLocaleString("en")} files`, files: 10 * files }] : [],
};

// The peers would call home, so with them everything runs in a network that has only loopback.
if (company.peers.length > 0 && Object.keys(networkInterfaces()).some((name) => name !== "lo")) {
  const again = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const isolated = ["--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...again];
  process.exit(spawnSync("unshare", isolated, { stdio: "inherit" }).status ?? 1);
}

const model = await startBenchModel();
const sites = new Sites(model.url);
process.on("exit", () => {
  killProducts();
  sites.remove();
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

const hardware = `${cpus().length} cores (${cpus()[0]?.model}) with ${Math.round(totalmem() / 2 ** 30)} GiB`;
const results: Results = {
  machine: `${hardware} and Node ${process.versions.node}, in a workspace of ${files.toLocaleString("en")} files`,
  groups: {},
};
for (const [name, measures] of chosen) {
  const group: Group = { lines: {}, failures: {} };
  for (const subject of [ours, ...measures.also.flatMap((kind) => company[kind])]) {
    console.error(`${Math.round(process.uptime())} s: ${name}, ${subject.name}`);
    await measureOn(subject, measures, group);
  }
  results.groups[name] = group;
  writeResults(LAST_RUN, results);
}
console.log(`\n${tables(results)}`);
console.error(`\nThat took ${Math.round(process.uptime())} s. \`npm run bench:publish\` puts it into docs/speed.md.`);
// A measure that failed may have left a client connected.
process.exit();

/** Adds one subject's figures to a group. A peer's failure is a result, and ours also fails the run. */
async function measureOn(subject: Subject, { measure, optIn }: Measures, { lines, failures }: Group): Promise<void> {
  const browser = await chromium.launch({ executablePath: chromiumPath() });
  const ended = new AbortController();
  let last = "";
  const record = (line: string, value: number): void => {
    if (!Number.isFinite(value)) throw new Error(`"${line}" has no samples.`);
    if (ended.signal.aborted) return;
    lines[line] = { ...lines[line], [subject.name]: value };
    last = line;
    console.error(`  ${line}: ${formatFigure(value)}`);
  };
  try {
    const site = await sites.of(subject);
    const overdue = delay(optIn ? OPT_IN_LIMIT_MS : GROUP_LIMIT_MS, null, { signal: ended.signal }).then(() => {
      throw new Error("It did not finish in time.");
    });
    await Promise.race([measure({ product: subject.product, site, browser, record }), overdue]);
  } catch (error) {
    const reason = stripVTControlCharacters(messageOf(error));
    console.error(`  Failed: ${reason}`);
    failures[subject.name] = reason.replace(/^\w+\.\w+: (Error: )?/, "").split("\n")[0] ?? "";
    const unreached = Object.values(lines).slice(Object.keys(lines).indexOf(last) + 1);
    for (const line of unreached) line[subject.name] = "failed";
    if (!PEERS.includes(subject.name)) process.exitCode = 1;
  }
  ended.abort();
  await browser.close();
  killProducts();
}

function refuse(reason: string): never {
  console.error(reason);
  process.exit(1);
}
