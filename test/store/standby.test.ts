import { cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openChat, replyOf } from "@/test/support/chat";
import { connect } from "@/test/support/client";
import { POSTGRES_PASSWORD, queryPostgres, sharedPostgres } from "@/test/support/postgres";
import { startServer } from "@/test/support/process";
import { scriptedModel } from "@/test/support/stand-ins";
import { launch } from "./support";

async function startLeader() {
  const model = await scriptedModel();
  const leader = await startServer({ postgres: true, env: { ...model.env, WHEELHOUSE_LOG: "debug" } });
  onTestFinished(async () => {
    await leader.kill();
    await leader.dispose();
  });
  const another = (dataDir = leader.dataDir) =>
    launch(leader.env, leader.folder, "--data-dir", dataDir, "--port", "0", "--no-open");
  async function standBy(dataDir?: string) {
    const standby = another(dataDir);
    const url = await standby.prints(/(?<=is a standby at )http\S+\//);
    return {
      ...standby,
      status: async (path) => (await fetch(url + path, { headers: { connection: "close" } })).status,
      async leads() {
        await standby.prints(/is serving/);
        const client = connect(url);
        onTestFinished(client.disconnect);
        return { ...client, workspaceId: leader.workspaceId };
      },
    };
  }
  return { model, leader, another, standBy };
}

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true }).map((name) => [name, statSync(join(folder, String(name))).mtimeMs]);

test("a standby waits, also through a restart of PostgreSQL, and takes over from a leader killed in mid-turn", async () => {
  const postgres = await sharedPostgres();
  onTestFinished(postgres.start);
  const { model, leader, standBy } = await startLeader();
  const standby = await standBy();
  expect(await Promise.all(["health", "ready", "", "api/me"].map(standby.status))).toEqual([200, 503, 503, 503]);
  expect((await leader.fetch("/ready")).status).toBe(200);

  // Paused, the leader is last to reconnect, so the standby finds the database's lock free.
  process.kill(leader.pid(), "SIGSTOP");
  await postgres.kill();
  await standby.prints(/nothing listens there/);
  await postgres.start();
  await standby.prints(/another Wheelhouse is using \/.*data/);
  process.kill(leader.pid(), "SIGCONT");

  model.reply("first", { text: "Half", hold: model.hold() });
  const chat = openChat(leader);
  const ids = [await chat.send("first")];
  await chat.until(({ turns }) => turns[0] && replyOf(turns[0]) === "Half");
  ids.push(await chat.send("queued"));
  expect(await standby.status("ready")).toBe(503);

  await leader.kill();
  const successor = await standby.leads();
  expect(await standby.status("ready")).toBe(200);
  const resumed = openChat(successor, {}, chat.sessionId);
  const turn = await resumed.ended(ids[0]);
  expect([replyOf(turn), turn.outcome.reason]).toEqual(["Half", "interrupted"]);
  model.reply("queued", "Answered");
  await successor.api.sessions.queue.resume.mutate({ sessionId: chat.sessionId });
  expect(replyOf(await resumed.ended(ids[1]))).toBe("Answered");
  expect(resumed.state.turns.flatMap(({ messages }) => messages.map(({ id }) => id))).toEqual(ids);
  expect(leader.output() + standby.output()).not.toContain(POSTGRES_PASSWORD);
});

test("a paused leader that comes back after a takeover writes nothing and exits", async () => {
  const { model, leader, standBy } = await startLeader();
  const hold = model.hold();
  model.reply("first", { text: "Half", hold, rest: " and too late" });
  const chat = openChat(leader);
  const sent = await chat.send("first");
  await chat.until(({ turns }) => turns[0] && replyOf(turns[0]) === "Half");
  // A copy stands for a shared folder whose file locks do not reach from one machine to the other.
  const copy = join(leader.base, "copy");
  process.kill(leader.pid(), "SIGSTOP");
  for (const name of ["postgres.id", "server.json"]) cpSync(join(leader.dataDir, name), join(copy, name));
  const before = filesIn(copy);
  const standby = await standBy(copy);
  expect(filesIn(copy)).toEqual(before);

  // What PostgreSQL does by itself after thirty seconds of silence.
  const { DATABASE_URL } = leader.env;
  const endLeader =
    "select pg_terminate_backend(pid) from pg_stat_activity, wheelhouse_installation where application_name = leader";
  await queryPostgres(DATABASE_URL, endLeader);
  const resumed = openChat(await standby.leads(), {}, chat.sessionId);
  await resumed.ended(sent);
  // With the lock free again, only the record of who led last can stop the first server.
  standby.child.kill("SIGTERM");
  expect((await standby.ended).code).toBe(0);
  const stored = () => queryPostgres(DATABASE_URL, "select * from wheelhouse_installation, session_turns");
  const settled = await stored();

  hold.release();
  process.kill(leader.pid(), "SIGCONT");
  await expect.poll(leader.output).toContain("wheelhouse: Another server has taken over");
  await expect.poll(() => leader.fetch("/health").catch(() => "gone")).toBe("gone");
  expect(await stored()).toEqual(settled);
  expect(replyOf(JSON.parse(settled[0].turn))).toBe("Half");
});

test("a standby with another data folder is refused at once, and one that is stopped leaves quietly", async () => {
  const { leader, another, standBy } = await startLeader();
  const [wrong, standby] = await Promise.all([another(join(leader.base, "other")).ended, standBy()]);
  expect(wrong).toEqual({ code: 1, output: expect.stringMatching(/^wheelhouse: .* another data folder than .*\n$/) });
  standby.child.kill("SIGTERM");
  expect((await standby.ended).code).toBe(0);
  expect(readdirSync(leader.dataDir)).toContain("server.json");
});
