import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { nanoid } from "nanoid";
import PQueue from "p-queue";
import { foundTeam } from "@/test/support/people";
import { startServer, type TestServer } from "@/test/support/process";
import { STAMP, script } from "../model";
import { cpuOf, memoryOf, withDescendants } from "../processes";
import { now, percentile } from "../stats";
import { generateWorkspace } from "../workspace";
import { Browser } from "./browser";

const BROWSERS = 2000;
const WORKSPACES = 20;
const SESSION_STEPS = [100, 250, 500];
const VIEWERS_PER_SESSION = 4;
const CHUNKS_PER_SECOND = 20;
const PEOPLE_PER_WORKSPACE = 2;
const FILES_PER_WORKSPACE = 100;
/** No reply ends before the run does. */
const REPLY_SECONDS = 170;
const START_EVERY_MS = 30;
const SETTLE_MS = 2500;
const WINDOW_MS = 3000;

/** What was seen during one steady stretch. CPU is in percent of one core, memory in MiB and times in milliseconds. */
export interface Reading {
  sessions: number;
  browsers: number;
  viewers: number;
  cpu: number;
  rss: number;
  databaseCpu: number;
  /** From the model's socket to a browser's. */
  lag: { p50: number; p95: number };
  /** The share of the model's chunks that arrived. */
  delivered: number;
  /** From sending a new session's message to its acknowledgement, p95, on the way to this many sessions. */
  acknowledged: number;
}

export interface Readings {
  empty: Reading;
  /** All browsers are connected, and nothing streams. */
  connected: Reading;
  steps: Reading[];
  /** The last step, with nobody watching. */
  unwatched: Reading;
  /** For each workspace, while browsers have it open. */
  runner: { pss: number; cpu: number };
}

/** Puts a team's server under growing load. `database` is a running PostgreSQL to use in place of SQLite. */
export async function loadServer(modelUrl: string, database?: { url: string; pid: number }): Promise<Readings> {
  const env = { OPENAI_BASE_URL: modelUrl, OPENAI_API_KEY: "dummy", WHEELHOUSE_MODEL: "openai:bench" };
  const server = await startServer({ args: ["--team"], env: { ...env, DATABASE_URL: database?.url } });
  server.disconnect();
  const browsers: Browser[] = [];
  try {
    return await new Promise(
      (resolve, reject) => void drive(server, database?.pid, browsers, reject).then(resolve, reject),
    );
  } finally {
    for (const browser of browsers) browser.close();
    await server.dispose();
  }
}

async function drive(
  server: TestServer,
  databasePid: number | undefined,
  browsers: Browser[],
  fail: (error: Error) => void,
): Promise<Readings> {
  const workspaces = await enrol(server);
  const databasePids = (): number[] => (databasePid ? withDescendants(databasePid) : []);
  let [sessions, viewers] = [0, 0];
  let lags: number[] = [];
  let acknowledgements: number[] = [];

  async function read(): Promise<Reading> {
    await delay(SETTLE_MS);
    lags = [];
    const before = { at: now(), cpu: cpuOf([server.pid()]), databaseCpu: cpuOf(databasePids()) };
    await delay(WINDOW_MS);
    const ms = now() - before.at;
    const acknowledged = percentile(acknowledgements, 95);
    acknowledgements = [];
    return {
      sessions,
      browsers: browsers.length,
      viewers,
      cpu: ((cpuOf([server.pid()]) - before.cpu) / ms) * 100,
      rss: memoryOf([server.pid()], "Rss"),
      databaseCpu: ((cpuOf(databasePids()) - before.databaseCpu) / ms) * 100,
      delivered: lags.length / ((viewers * CHUNKS_PER_SECOND * ms) / 1000),
      lag: { p50: percentile(lags, 50), p95: percentile(lags, 95) },
      acknowledged,
    };
  }

  function noteLags(message: Buffer): void {
    const at = now();
    for (const [, time] of message.toString("latin1").matchAll(STAMP)) lags.push(at - Number(time));
  }

  async function startSession(number: number): Promise<void> {
    const audience = audiences[number] ?? [];
    const [sessionId, sent] = [nanoid(), now()];
    await audience[0]?.send(sessionId, script(`s${number}`, REPLY_SECONDS * CHUNKS_PER_SECOND, CHUNKS_PER_SECOND));
    acknowledgements.push(now() - sent);
    await Promise.all(audience.map((browser) => browser.watch(sessionId, noteLags)));
    viewers += audience.length;
  }

  const empty = await read();
  /** The browsers that will watch each session. The sessions go round the workspaces. */
  const audiences = await new PQueue({ concurrency: WORKSPACES }).addAll(
    Array.from({ length: BROWSERS / VIEWERS_PER_SESSION }, (_, number) => async () => {
      const { workspaceId, cookies } = workspaces[number % WORKSPACES] as Enrolled;
      const audience = Array.from(
        { length: VIEWERS_PER_SESSION },
        (_, seat) => new Browser(server.url, cookies[seat % cookies.length] ?? "", workspaceId, fail),
      );
      browsers.push(...audience);
      await Promise.all(audience.map((browser) => browser.open()));
      return audience;
    }),
  );
  const runners = withDescendants(server.pid()).slice(1);
  const before = { at: now(), cpu: cpuOf(runners, { withChildren: true }) };
  const connected = await read();
  const runner = {
    pss: memoryOf(runners, "Pss") / WORKSPACES,
    cpu: (((cpuOf(runners, { withChildren: true }) - before.cpu) / (now() - before.at)) * 100) / WORKSPACES,
  };

  const steps: Reading[] = [];
  for (const target of SESSION_STEPS) {
    const starting: Promise<void>[] = [];
    for (; sessions < target; await delay(START_EVERY_MS)) starting.push(startSession(sessions++));
    await Promise.all(starting);
    steps.push(await read());
  }
  for (const browser of audiences.slice(0, sessions).flat()) browser.stopWatching();
  viewers = 0;
  return { empty, connected, steps, unwatched: await read(), runner };
}

interface Enrolled {
  workspaceId: string;
  /** One for each of its editors. */
  cookies: string[];
}

async function enrol(server: TestServer): Promise<Enrolled[]> {
  const team = await foundTeam(server.url);
  const workspaces = await new PQueue({ concurrency: 2 }).addAll(
    Array.from({ length: WORKSPACES }, (_, number) => async () => {
      const path = join(server.base, `workspace-${number}`);
      generateWorkspace(path, FILES_PER_WORKSPACE, server.env);
      const { id: workspaceId } = await team.admin.api.workspaces.open.mutate({ path });
      const people = await Promise.all(Array.from({ length: PEOPLE_PER_WORKSPACE }, () => team.join(null)));
      for (const { id: personId } of people)
        await team.admin.api.members.set.mutate({ workspaceId, personId, role: "editor" });
      return { workspaceId, cookies: people.map(({ cookie }) => cookie) };
    }),
  );
  team.disconnectAll();
  return workspaces;
}
