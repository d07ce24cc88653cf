import { formatFigure as figure } from "../results";
import { table } from "../tables";
import type { Reading, Readings } from "./load";

/** Streaming sessions, connected browsers and open workspaces. */
const TEAMS = [
  [5, 20, 5],
  [25, 100, 20],
  [100, 400, 50],
  [500, 2000, 200],
] as const;

/** The figures of docs/sizing.md, as Markdown. */
export function report(runs: Record<"SQLite" | "PostgreSQL", Readings>, agents: Map<string, number>): string {
  return [
    ["What one server holds", loadTable(runs)],
    ["What each thing costs", costTable(runs, agents)],
    ["Sizes", sizingTable(runs.PostgreSQL, agents)],
  ]
    .map(([heading, text]) => `### ${heading}\n\n${text}\n`)
    .join("\n");
}

function loadTable(runs: Record<string, Readings>): string {
  const rows = Object.entries(runs).flatMap(([database, { steps }]) =>
    steps.map(({ sessions, viewers, cpu, databaseCpu, rss, lag, delivered, acknowledged }) => [
      database,
      ...[sessions, viewers, cpu].map(figure),
      databaseCpu ? figure(databaseCpu) : "",
      ...[rss, lag.p50, lag.p95, acknowledged, delivered * 100].map(figure),
    ]),
  );
  const header = ["Database", "Streaming", "Watching", "CPU %", "Database CPU %", "RSS MiB"];
  return table([...header, "Chunk p50", "Chunk p95", "Send p95", "Delivered %"], rows);
}

function costsOf({ empty, connected, steps, unwatched, runner }: Readings) {
  const added = (to: Reading, from: Reading, count: number) => ({
    cpu: (to.cpu - from.cpu) / count,
    memory: (to.rss - from.rss) / count,
  });
  const [first = connected, last = connected] = [steps[0], steps.at(-1)];
  return {
    server: { cpu: empty.cpu, memory: empty.rss },
    browser: added(connected, empty, connected.browsers),
    unwatched: added(unwatched, connected, unwatched.sessions),
    // CPU from the smallest step, before chunks are merged. Memory from the largest, where garbage counts least.
    watched: { cpu: added(first, connected, first.sessions).cpu, memory: added(last, connected, last.sessions).memory },
    runner: { cpu: runner.cpu, memory: runner.pss },
  };
}

function costTable(runs: Record<string, Readings>, agents: Map<string, number>): string {
  const costs = Object.values(runs).map(costsOf);
  const labels: Record<keyof ReturnType<typeof costsOf>, string> = {
    server: "The server with nobody connected",
    browser: "A connected browser",
    unwatched: "A streaming session that nobody watches",
    watched: "A streaming session with its four viewers",
    runner: "An open workspace's runner and sandbox",
  };
  const rows = (Object.keys(labels) as (keyof typeof labels)[]).map((key) => [
    labels[key],
    ...costs.flatMap((cost) => [precise(cost[key].cpu), precise(cost[key].memory)]),
  ]);
  const header = Object.keys(runs).flatMap((database) => [`${database}: CPU %`, "MiB"]);
  const hosted = table(["Hosted agent", ...agents.keys()], [["MiB", ...[...agents.values()].map(figure)]]);
  return `${table(["", ...header], rows)}\n\n${hosted}`;
}

function sizingTable(readings: Readings, agents: Map<string, number>): string {
  const { server, browser, watched, runner } = costsOf(readings);
  const gib = (mib: number): string => (mib / 1024).toFixed(1);
  const rows = TEAMS.map(([sessions, browsers, workspaces]) => {
    const total = (kind: "cpu" | "memory"): number =>
      server[kind] + browsers * browser[kind] + sessions * watched[kind];
    // Merging chunks keeps a busy server below the sum.
    const measured = readings.steps.find((step) => step.sessions >= sessions)?.cpu ?? Number.POSITIVE_INFINITY;
    return [
      ...[sessions, browsers, workspaces].map(figure),
      (Math.min(total("cpu"), measured) / 100).toFixed(1),
      gib(total("memory")),
      gib(workspaces * runner.memory),
      [Math.min, Math.max].map((pick) => gib(sessions * pick(...agents.values()))).join(" to "),
    ];
  });
  const header = ["Streaming", "Browsers", "Open workspaces", "Server cores", "Server GiB", "Runners GiB"];
  return table([...header, "Agents GiB, if all are hosted"], rows);
}

function precise(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 2 });
}
