import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { bool, oneOf, type PRNG } from "lib0/prng";
import { sendSignal } from "@/server/runner/process-groups";
import { MOCK_AGENT } from "@/test/agents/mock";
import type { Reply } from "@/test/support/model";
import type { TestPostgres } from "@/test/support/postgres";
import { fillDisk } from "./disk";
import { descendantsOf } from "./processes";
import { type Rig, untilNone } from "./rig";
import type { Tab } from "./tab";
import type { Workload } from "./workload";

export interface Scene {
  rig: Rig;
  people: Workload;
  random: PRNG;
  disk: string;
  postgres: TestPostgres | null;
}

/** Strikes while people work, and resolves once its cause is gone. */
export type Fault = (scene: Scene) => Promise<void>;

export const FAULTS: Record<string, Fault> = {
  async "kill -9"({ rig, people }) {
    await people.work(0, 50);
    await rig.server.kill();
    await people.work(5, 15);
    await rig.server.restart();
  },

  async "dropped sockets"(scene) {
    const { people, random } = scene;
    await people.work(0, 50);
    const tabs = someTabs(scene);
    for (const { network } of tabs) network[oneOf(random, ["cut", "silence"] as const)]();
    await people.work(5, 30);
    for (const tab of tabs) {
      if (bool(random)) tab.reload();
      tab.network.restore();
    }
  },

  /** The tabs must notice by themselves. What the old connections held then arrives after all. */
  async "stalled sockets"(scene) {
    await scene.people.work(0, 40);
    const releases = someTabs(scene).map(({ network }) => network.stall());
    await scene.people.work(20, 40);
    await scene.people.caughtUp();
    for (const release of releases) release();
  },

  async "agent crash"({ rig, people }) {
    const agents = () => descendantsOf(rig.server.pid()).filter(({ command }) => command.includes(MOCK_AGENT));
    await untilNone(() => [agents().length === 0 && "the mock agent's start"]);
    await people.work(0, 30);
    for (const { pid } of agents()) sendSignal(pid, "SIGKILL");
  },

  "provider 5xx": (scene) => spoilReplies(scene, () => ({ error: { status: oneOf(scene.random, [500, 502, 529]) } })),

  "provider 429": (scene) => spoilReplies(scene, () => ({ error: { status: 429, retryAfter: 1 } })),

  "provider cuts a stream": (scene) => spoilReplies(scene, (reply) => ({ ...halfOf(reply), cut: true })),

  /** The stream stays silent for good, so the people who wait for it press Stop. */
  async "provider stalls"(scene) {
    const { rig, people } = scene;
    const hold = rig.model.hold();
    await spoilReplies(scene, (reply) => ({ ...halfOf(reply), hold }));
    await people.caughtUp();
    for (const { page } of people.tabs) {
      const sessionId = page.useOpenSession.getState().id;
      if (sessionId) await rig.server.api.sessions.stop.mutate({ sessionId });
    }
    await people.settle();
    hold.release();
  },

  async "full disk"(scene) {
    (await workOnFullDisk(scene))();
  },

  async "full disk, then kill -9"(scene) {
    const free = await workOnFullDisk(scene);
    // It may or may not find enough room to start.
    await scene.rig.server.restart().catch(() => {});
    free();
    await scene.rig.server.restart();
  },
};

export const POSTGRES_FAULTS: Record<string, Fault> = {
  /** The server must carry on by itself. */
  async "kill -9 of PostgreSQL"({ people, postgres }) {
    await people.work(0, 50);
    await postgres.kill();
    await people.work(10, 40);
    await postgres.start();
  },

  async "kill -9 of PostgreSQL and the server"({ rig, people, postgres }) {
    await people.work(0, 50);
    await postgres.kill();
    await people.work(10, 40);
    await rig.server.kill();
    await postgres.start();
    await rig.server.restart();
  },
};

function someTabs({ people, random }: Scene): Tab[] {
  const first = oneOf(random, people.tabs);
  return people.tabs.filter((tab) => bool(random) || tab === first);
}

/** Lasts until at least one reply has been spoiled. */
async function spoilReplies({ rig, people }: Scene, spoil: (reply: Reply) => Reply): Promise<void> {
  let spoiled = false;
  rig.spoil = (reply) => {
    spoiled = true;
    return spoil(reply);
  };
  await untilNone(() => [!spoiled && "a request to the model"]);
  await people.work(10, 30);
  rig.spoil = null;
}

function halfOf({ text, ...reply }: Reply): Reply {
  const half = Math.floor(text.length / 2);
  return { ...reply, text: text.slice(0, half), rest: text.slice(half), chunkSize: half };
}

async function workOnFullDisk({ rig, people, disk, postgres }: Scene): Promise<() => void> {
  await people.work(0, 40);
  if (!postgres) {
    // SQLite writes over its old journal before it asks for space, which would let it outlast a short fault.
    const database = new Sqlite(join(rig.server.dataDir, "wheelhouse.db"));
    database.pragma("wal_checkpoint(TRUNCATE)");
    database.close();
  }
  const free = fillDisk(disk);
  await people.work(20, 60);
  return free;
}
