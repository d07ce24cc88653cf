/** One suite, run on SQLite and on PostgreSQL. */

import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { DocumentStore } from "@/server/documents/store";
import { EmbeddedStore } from "@/server/memory/embedded";
import { isPostgres } from "@/server/store/engine";
import { loadSettings } from "@/server/store/settings";
import { Ledger } from "@/server/usage/ledger";
import { startApp } from "@/test/support/app";
import { openChat, replyOf } from "@/test/support/chat";
import { scriptedModel } from "@/test/support/stand-ins";
import { startTeam } from "@/test/support/team";
import { AWKWARD, contentsOf, fillEachTable, newDatabase, openTestStore } from "./support";

describe.each([
  { name: "SQLite", postgres: false },
  { name: "PostgreSQL", postgres: true },
])("on $name", ({ postgres }) => {
  const open = async () => openTestStore(postgres ? await newDatabase() : null);

  test("every table gives back awkward text and large numbers as they were, and deletes cascade", async () => {
    const { db } = await open();
    expect(isPostgres(db)).toBe(postgres);
    const rows = await fillEachTable(db, AWKWARD);
    expect(Object.keys(rows).length).toBeGreaterThan(25);
    expect(await contentsOf(db)).toEqual(Object.fromEntries(Object.entries(rows).map(([name, row]) => [name, [row]])));

    await expect(db.deleteFrom("workspaces").execute()).rejects.toThrow(/foreign key/i);
    for (const table of ["sessions", "auth_users"] as const) {
      expect(await db.deleteFrom(table).where("id", "=", AWKWARD).executeTakeFirst()).toEqual({ numDeletedRows: 1n });
    }
    expect(await contentsOf(db)).toMatchObject({ session_turns: [], builtin_history: [], auth_keys: [], shares: [] });
  });

  test("any text is kept, half a character is replaced, and text sorts by its bytes", async () => {
    const { db } = await open();
    const unit = fc.constantFrom("\0", "\uFDD0", "\uFDD1", "\uFDD2", "a", "B", "-", "_", " ", "\\", "é", "名", "😀");
    const texts = [...new Set(fc.sample(fc.string({ unit, maxLength: 6 }), { seed: 1, numRuns: 300 }))];
    await db
      .insertInto("settings")
      .values(texts.map((text) => ({ key: text, value: text })))
      .execute();
    const stored = await db.selectFrom("settings").select("value").orderBy("key").execute();
    expect(stored.map(({ value }) => value).sort()).toEqual(texts.toSorted());
    const plain = stored.map(({ value }) => value).filter((text) => !/[\0\uFDD0]/.test(text));
    expect(plain).toEqual(plain.toSorted((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b))));

    await (await loadSettings({ db })).define("half", z.string(), "").set("a\uD83D");
    expect((await loadSettings({ db })).define("half", z.string(), "").get()).toBe("a\uD83D");
    const raw = await db.insertInto("settings").values({ key: "raw", value: "a\uD83Db" }).returningAll().execute();
    expect(raw[0].value).toMatch(/^a\uFFFD+b$/);
  });

  test("a path or a key may be longer than an index entry", async () => {
    const { db } = await open();
    const digest = (n) => createHash("sha256").update(String(n)).digest("base64url");
    const path = Array.from({ length: 90 }, (_, n) => digest(n)).join("/");
    await fillEachTable(db, "short");
    await db.updateTable("workspaces").set({ root: path }).execute();
    await db.updateTable("review_marks").set({ path }).execute();
    await db.updateTable("plugin_values").set({ key: path }).execute();

    const documents = new DocumentStore(db);
    const key = { workspaceId: "short", path };
    await documents.setEncoding(key, "gbk");
    await documents.setEncoding(key, "big5");
    await db.updateTable("drafts").set({ path, dirty: 1 }).execute();
    await documents.move("short", (from) => (from === path ? `${path}!` : null));
    const moved = { ...key, path: `${path}!` };
    expect(await documents.unsavedPaths("short")).toEqual([moved.path]);
    expect([await documents.encoding(key), await documents.encoding(moved)]).toEqual([null, "big5"]);
  });

  test("statements run in the order they were made, and a failed transaction leaves nothing", async () => {
    const { db } = await open();
    const insert = (to, key) => to.insertInto("settings").values({ key, value: "" }).execute();
    const keys = () => db.selectFrom("settings").select("key").orderBy("key").execute();
    const failing = db.transaction().execute(async (trx) => {
      await insert(trx, "b");
      await insert(trx, "b");
    });
    const results = await Promise.allSettled([failing, insert(db, "a"), insert(db, "a"), insert(db, "c"), keys()]);
    expect(results.map(({ status }) => status === "fulfilled")).toEqual([false, true, false, true, true]);
    expect(results.at(-1)).toMatchObject({ value: [{ key: "a" }, { key: "c" }] });
  });

  test("sums and counts are numbers", async () => {
    const { db } = await open();
    const ledger = new Ledger({ db, log: null, lifetime: { onClose() {} } } as never);
    const charge = { model: AWKWARD, payer: "team", inputTokens: 3e9, outputTokens: 1, costUsd: 0.25 } as const;
    for (const costUsd of [0.25, null])
      ledger.record({ personId: "p", workspaceId: "w" }, () => ({ ...charge, costUsd }));
    expect(await ledger.teamSpending("2000-01-01", 0.5)).toEqual([
      { personId: "p", workspaceId: "w", usd: 0.25 + (3e9 + 1) / 2 },
    ]);
    const counted = db
      .selectFrom("usage_days")
      .select(({ fn }) => [fn.countAll().as("rows"), fn.sum("calls").as("calls")]);
    expect(await counted.execute()).toEqual([{ rows: expect.any(Number), calls: 2 }]);
  });

  test("memory finds stems, accents and Chinese, and takes any text", async () => {
    const memory = new EmbeddedStore((await open()).db);
    const contents = [
      "Running the tests needs Docker",
      "Le café est prêt",
      "数据库迁移必须可以回滚",
      AWKWARD,
      "x".repeat(9000),
    ];
    for (const content of contents) await memory.add("w", { type: "bug_fix", content, source: "", group_id: "g" });
    const find = async (query, scope = "w") =>
      (await memory.search([scope, ""], { query, limit: 5 })).map(({ content }) => contents.indexOf(content));
    const queries = ["how to RUN a test", "cafe", "迁移", "名前\0", "x".repeat(9000), "') | !(\\ :* \"", "\u0301", ""];
    expect(await Promise.all(queries.map((query) => find(query)))).toEqual([
      [0, 3],
      [1],
      [2],
      [3],
      [4],
      [],
      [],
      [4, 3, 2, 1, 0],
    ]);
    expect(await find("docker", "other")).toEqual([]);
    expect(await Promise.all(["1", "1.5", "1e30", "x"].map((id) => memory.scopeOf(["w"], id)))).toEqual([
      "w",
      null,
      null,
      null,
    ]);
    await memory.remove("w", "1");
    expect(await find("docker")).toEqual([]);
  });

  test("a session with its tools, fork, search, undo and audit log outlasts a restart", async () => {
    const model = await scriptedModel();
    const app = await startApp({ postgres, env: model.env });
    for (const name of ["z", "m", "b"]) mkdirSync(join(app.base, name));
    for (const name of ["z", "m", "b", "z"]) await app.services.workspaces.add({ root: join(app.base, name) });
    const command = "printf 'x\\0y'; echo \"[$DATABASE_URL]\"; echo new > a.txt";
    model.reply("run it", { tools: [{ name: "bash", input: { command } }] }, `Done ${AWKWARD} 100% Éclair`);
    const chat = openChat(app);
    const sent = await chat.send(`run it ${AWKWARD}\uD83D!`);
    await chat.answer("allow");
    const turn = await chat.ended(sent);
    expect(model.requests("run it").at(-1).toolResults[0]).toContain("[]");
    await app.api.sessions.fork.mutate({ sessionId: chat.sessionId, newSessionId: "a-fork-of-it", throughIndex: 0 });

    await app.restart();
    const again = await chat.ended(sent);
    expect([again.messages[0].text, replyOf(again)]).toEqual([turn.messages[0].text, replyOf(turn)]);
    expect(again.messages[0].text + replyOf(again)).toContain(`${AWKWARD}\uD83D!Done ${AWKWARD}`);
    const search = async (query) => (await app.services.sessions.search(app.workspaceId, query)).length;
    expect([await search("100% éCLAIR"), await search("100_ é"), await search("\\x00")]).toEqual([2, 0, 2]);
    expect((await app.services.audit.page({ query: "PRINTF" })).entries[0].target).toContain("printf");
    expect(app.services.workspaces.list().map(({ name }) => name)).toEqual(["project", "z", "m", "b"]);
    await openChat(app, {}, "a-fork-of-it").say("and then?");
    expect(model.requests("and then?")[0].messages[0].text).toContain("run it");
    await chat.undo(again);
    expect(() => app.read("a.txt")).toThrow("ENOENT");
  });

  test("accounts, sign-ins, roles and keys outlast a restart", async () => {
    const team = await startTeam({ postgres });
    const viewer = await team.join("viewer");
    const { key } = await viewer.api.account.createKey.mutate({ name: "script", days: 1 });
    await team.restart();
    team.disconnect();
    const ask = async (headers, path = "api/me") => (await fetch(team.url + path, { headers })).status;
    expect([await ask({ cookie: viewer.cookie }), await ask({ "x-api-key": key }), await ask({})]).toEqual([
      200, 200, 401,
    ]);
    expect([
      await ask({ cookie: viewer.cookie }, "metrics"),
      await ask({ cookie: team.admin.cookie }, "metrics"),
    ]).toEqual([403, 200]);
    const [stored] = await team.services.team.accounts.keys(viewer.id);
    expect(stored.expiresAt).toMatch(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/);
  });
});

test("both databases find the same episodes in the same order, for rare and for common words", async () => {
  const stores = [await openTestStore(null), await openTestStore(await newDatabase())];
  const rare = fc.constantFrom(..."deploy deployed cache caches naïve retry 缓存 数据库 部署失败 テスト".split(" "));
  const phrase = fc.array(rare, { maxLength: 4 }).map((words) => words.join(" "));
  const episodes = fc.sample(phrase, { seed: 2, numRuns: 120 }).map((words, n) => ({
    type: n % 2 ? "bug_fix" : "code_change",
    content: `${n % 3 ? "common" : "usual"} ${n % 5 ? "常见" : ""} ${words}`,
    source: "",
    group_id: n % 7 ? "default" : "small",
  }));
  // So many words lower the number of matches at which one counts as common.
  const padding = Array.from({ length: 180 }, (_, n) => `absent${n}`).join(" ");
  const texts = [...fc.sample(phrase, { seed: 3, numRuns: 15 }), `common 常见 ${padding}`];
  const queries = texts.flatMap((query) => [{ query }, { query, types: ["bug_fix"], group_id: "small" }]);
  const [sqlite, postgres] = await Promise.all(
    stores.map(async ({ db }) => {
      const memory = new EmbeddedStore(db);
      for (const episode of episodes) await memory.add("w", episode);
      const found = await Promise.all(queries.map((query) => memory.search(["w", ""], { ...query, limit: 10 })));
      return found.map((list) => list.map(({ id }) => id));
    }),
  );
  expect(postgres).toEqual(sqlite);
  expect(sqlite.filter((ids) => ids.length > 1).length).toBeGreaterThan(20);
  expect(sqlite.at(-2)).toHaveLength(10);
});
