import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { EmbeddedStore } from "@/server/memory/embedded";
import { startApp } from "@/test/support/app";
import { openChat, replyOf } from "@/test/support/chat";
import { queryPostgres, sharedPostgres } from "@/test/support/postgres";
import { scriptedModel } from "@/test/support/stand-ins";
import { newDatabase, openTestStore } from "./support";

/** Stands between the store and PostgreSQL, and cuts the connection at a chosen statement. */
async function startCutter(url: string) {
  const target = new URL(url);
  const port = Number(target.port);
  const sockets: Socket[] = [];
  let plan: { after: number; lose: "statement" | "answer" } | null = null;
  const server = createServer((client) => {
    const upstream = connect(port, "127.0.0.1");
    sockets.push(client, upstream);
    let losingAnswer = false;
    for (const socket of [client, upstream]) socket.setNoDelay().on("error", () => {});
    client.on("data", (chunk) => {
      // Heartbeats come at any time, so they are not counted.
      if (plan && !chunk.includes("\x06;\0") && plan.after-- === 0) {
        const { lose } = plan;
        plan = null;
        if (lose === "statement") return void client.destroy();
        losingAnswer = true;
      }
      upstream.write(chunk);
    });
    // PostgreSQL is not told of a cut, so its side of the old connection keeps the lock.
    upstream.on("data", (chunk) => (losingAnswer ? client.destroy() : client.write(chunk)));
    upstream.on("close", () => client.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  target.port = String((server.address() as AddressInfo).port);
  return {
    url: target.href,
    cut(after: number, lose: "statement" | "answer") {
      plan = { after, lose };
    },
    /** Whether the planned cut happened. It will not any more. */
    didCut() {
      const did = plan === null;
      plan = null;
      return did;
    },
  };
}

test("wherever the connection is cut, each write happens once and gives its own answer", async () => {
  const cutter = await startCutter(await newDatabase());
  const { db, deposed } = await openTestStore(cutter.url);
  const memory = new EmbeddedStore(db);
  const entry = (id) => ({ id, kind: "", search_text: "", entry: "" });
  let cuts = 0;
  for (const lose of ["statement", "answer"] as const) {
    for (let after = 0; ; after++) {
      const id = `${lose}${after}`;
      cutter.cut(after, lose);
      await db.insertInto("audit_entries").values(entry(id)).execute();
      const updated = db.updateTable("audit_entries").set({ entry: sql`entry || 'x'` }).where("id", "=", id);
      expect(await updated.returning("entry").execute()).toEqual([{ entry: "x" }]);
      await memory.add("w", { type: "bug_fix", content: id, source: "", group_id: "g" });
      const rows = await db.selectFrom("audit_entries").select("entry").where("id", "=", id).execute();
      const didCut = cutter.didCut();
      expect(rows).toEqual([{ entry: "x" }]);
      expect(await memory.search(["w"], { query: id, limit: 5 })).toMatchObject([{ content: id }]);
      if (!didCut) break;
      cuts++;
    }
  }
  expect([cuts, deposed]).toEqual([18, []]);
  expect(await db.selectFrom("episodes").select("id").execute()).toHaveLength(20);
});

test("killing PostgreSQL in the middle of a turn pauses it, says so, and loses and doubles nothing", async () => {
  const postgres = await sharedPostgres();
  onTestFinished(postgres.start);
  const model = await scriptedModel();
  const app = await startApp({ postgres: true, env: { ...model.env, WHEELHOUSE_LOG: "silent" } });
  const reachable = [];
  app.api.store.reachable.subscribe(undefined, { onData: (value) => reachable.push(value) });
  const hold = model.hold();
  model.reply("first", { text: "Before. ", hold, rest: "After." });
  const chat = openChat(app);
  const first = await chat.send("first");
  await chat.until(({ turns }) => turns[0] && replyOf(turns[0]) === "Before. ");
  const second = await chat.send("second");

  await postgres.kill();
  await expect.poll(() => reachable).toEqual([true, false]);
  hold.release();
  let acknowledged = false;
  const third = chat.send("third").finally(() => {
    acknowledged = true;
  });
  const refused = await app.fetch("/api/projects");
  expect([refused.status, (await refused.json()).message]).toEqual([503, expect.stringContaining("its database")]);
  const page = await app.fetch("/", { headers: { accept: "text/html" } });
  expect([page.status, page.headers.get("refresh")]).toEqual([503, "3"]);
  expect(await page.text()).toContain("<h1>Waiting for the database</h1>");
  expect((await fetch(`${app.url}ready`)).status).toBe(200);
  expect([acknowledged, replyOf(chat.state.turns[0])]).toEqual([false, "Before. "]);

  await postgres.start();
  const ids = [first, second, await third];
  await chat.ended(ids[2]);
  expect(reachable).toEqual([true, false, true]);
  await app.restart();
  const { turns } = await chat.until((state) => state);
  expect(turns.flatMap(({ messages }) => messages.map(({ id }) => id))).toEqual(ids);
  expect([replyOf(turns[0]), turns[0].outcome.reason]).toEqual(["Before. After.", "completed"]);

  // A stop does not wait for the database.
  await postgres.kill();
  await app.services.lifetime.close();
});

test.each([
  ["update wheelhouse_installation set leader = 'another'", "Another server has taken over"],
  ["update wheelhouse_installation set commits = commits - 1", "Stored work has gone missing"],
])("after `%s` the server writes nothing more, though it still holds the lock", async (change, reason) => {
  const url = await newDatabase();
  const { db, deposed } = await openTestStore(url);
  await db.insertInto("settings").values({ key: "a", value: "" }).execute();
  await queryPostgres(url, change);
  await expect(db.insertInto("settings").values({ key: "b", value: "" }).execute()).rejects.toThrow(reason);
  await expect(db.deleteFrom("settings").execute()).rejects.toThrow(reason);
  expect(deposed).toEqual([expect.stringContaining(reason)]);
  expect(await queryPostgres(url, "select key from settings")).toEqual([{ key: "a" }]);
});

test("a silent leader's lock is freed in bounded time, and its commits are durable whatever the default", async () => {
  const { db } = await openTestStore(`${await newDatabase()}?options=-c%20synchronous_commit%3Doff`);
  const names = ["idle_session_timeout", "idle_in_transaction_session_timeout", "synchronous_commit"];
  const { rows } = await sql`select current_setting(name) as value from unnest(${names}::text[]) as name`.execute(db);
  expect(rows).toEqual([{ value: "30s" }, { value: "30s" }, { value: "on" }]);
});
