import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startApp as start } from "@/server/app";
import { EmbeddedStore, indexEpisodes } from "@/server/memory/embedded";
import { backUp } from "@/server/ops/backup";
import { moveToPostgres } from "@/server/ops/postgres";
import { restore } from "@/server/ops/restore";
import { openSqlite } from "@/server/store/sqlite";
import { startApp } from "@/test/support/app";
import { openChat, replyOf } from "@/test/support/chat";
import { connect } from "@/test/support/client";
import { queryPostgres } from "@/test/support/postgres";
import { scriptedModel } from "@/test/support/stand-ins";
import { AWKWARD, contentsOf, fillEachTable, launch, newDatabase, newScratch, openTestStore } from "./support";

const episode = (content) => ({ type: "bug_fix", content, source: "", group_id: "g" });
const tablesIn = (url) => queryPostgres(url, "select tablename from pg_tables where schemaname = 'public'");

test("every row, the sequence and the search go to PostgreSQL, and from there through a backup to either", async () => {
  const source = await openTestStore(null);
  await fillEachTable(source.db, AWKWARD);
  await indexEpisodes(source.db);
  const many = Array.from({ length: 450 }, (_, n) => ({ key: `k${n}`, value: "v".repeat(n === 7 ? 8_000_001 : n) }));
  await source.db.insertInto("settings").values(many).execute();
  const memory = new EmbeddedStore(source.db);
  for (const content of ["部署 needs testing", "deleted"]) await memory.add("w", episode(content));
  await memory.remove("w", String(2 ** 40 + 3));
  const contents = await contentsOf(source.db);
  await source.close();

  async function expectWhole(url, dataDir) {
    const { db, close } = await openTestStore(url, dataDir);
    expect(await contentsOf(db)).toEqual(contents);
    const moved = new EmbeddedStore(db);
    expect(await moved.search(["w"], { query: "部署 tests", limit: 5 })).toMatchObject([{ id: String(2 ** 40 + 2) }]);
    await moved.add("w", episode("newest"));
    expect(await moved.search(["w"], { query: "newest", limit: 5 })).toMatchObject([{ id: String(2 ** 40 + 4) }]);
    await close();
  }

  const { dataDir } = source;
  const url = await newDatabase();
  expect((await moveToPostgres(dataDir, url)).rows).toBe(Object.values(contents).flat().length);
  const { base } = newScratch();
  const file = join(base, "backup.tar.gz");
  await expect(backUp({ dataDir, file, version: "1" })).rejects.toThrow("Set DATABASE_URL");
  await backUp({ dataDir, file, version: "1", databaseUrl: url });
  await expectWhole(url, dataDir);
  const kept = await openSqlite(join(dataDir, "wheelhouse.db"));
  expect(await contentsOf(kept)).toEqual(contents);
  await kept.destroy();

  await expect(restore({ dataDir: join(base, "no"), file, databaseUrl: url })).rejects.toThrow(
    "Name an empty database",
  );
  expect(existsSync(join(base, "no"))).toBe(false);
  for (const databaseUrl of [null, await newDatabase()]) {
    const restored = join(base, databaseUrl ? "postgres" : "sqlite");
    await restore({ dataDir: restored, file, databaseUrl });
    expect(readdirSync(restored)).toEqual([databaseUrl ? "postgres.id" : "wheelhouse.db"]);
    await expectWhole(databaseUrl, restored);
  }
});

test("a move that fails, or that does not read back the same, changes nothing", async () => {
  const source = await openTestStore(null);
  const { dataDir } = source;
  await fillEachTable(source.db, "text");
  const url = await newDatabase();
  await expect(moveToPostgres(dataDir, url)).rejects.toThrow("Another Wheelhouse is using");
  await expect(moveToPostgres(newScratch().dataDir, url)).rejects.toThrow("holds no Wheelhouse data");
  await source.db.updateTable("uploads").set({ size: 1.5 }).execute();
  await source.close();
  await expect(moveToPostgres(dataDir, url)).rejects.toThrow(
    "Nothing was moved: the table uploads could not be copied",
  );
  expect(await tablesIn(url)).toEqual([]);

  // A database that quietly drops what it is given.
  await queryPostgres(
    url.replace("//wheelhouse", "//postgres"),
    `create function swallow() returns event_trigger language plpgsql as $$ begin
       if to_regclass('settings') is not null then create or replace rule swallow as on insert to settings do instead nothing; end if;
     end $$;
     create event trigger swallow on ddl_command_end when tag in ('CREATE TABLE') execute function swallow()`,
  );
  await expect(moveToPostgres(dataDir, url)).rejects.toThrow("1 rows were read, and the 0 stored differ");
  expect(await tablesIn(url)).toEqual([]);
  await openTestStore(null, dataDir);
});

test("after wheelhouse move-to-postgres a session goes on, undo works and secrets open", async () => {
  const model = await scriptedModel();
  const app = await startApp({ postgres: false, env: { ...model.env, WHEELHOUSE_TOKEN: undefined } });
  app.disconnect();
  const signedIn = (url) => {
    const client = connect(url, {}, { "x-api-key": app.token });
    onTestFinished(client.disconnect);
    return { ...client, workspaceId: app.workspaceId };
  };
  model.reply("write", { tools: [{ name: "write_file", input: { path: "a.txt", content: "new" } }] }, "Written.");
  const before = openChat(signedIn(app.url), { mode: "accept_edits" });
  const written = await before.say("write");
  await app.services.lifetime.close();

  const env = { ...app.env, DATABASE_URL: await newDatabase() };
  const moved = await launch(env, "move-to-postgres", "--data-dir", app.dataDir).ended;
  expect(moved).toEqual({ code: 0, output: expect.stringMatching(/^Moved \d+ rows to 127/) });
  await expect(moveToPostgres(app.dataDir, await newDatabase())).rejects.toThrow("is on PostgreSQL already");
  await expect(start({ ...app.services.config, port: 0 })).rejects.toThrow("Set DATABASE_URL");

  const server = await start({ ...app.services.config, env, port: 0 });
  onTestFinished(server.close);
  expect(server.token).toBe(app.token);
  const after = openChat(signedIn(server.url), {}, before.sessionId);
  model.reply("go on", "Going on.");
  expect(replyOf(await after.say("go on"))).toBe("Going on.");
  expect(model.requests("go on")[0].messages.map(({ text }) => text)).toContain("Written.");
  await after.undo(written);
  expect(existsSync(join(app.folder, "a.txt"))).toBe(false);
});
