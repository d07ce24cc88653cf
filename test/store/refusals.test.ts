import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkPostgres } from "@/server/ops/postgres";
import { POSTGRES_PASSWORD, queryPostgres, sharedPostgres } from "@/test/support/postgres";
import { launch, newDatabase, newScratch, openTestStore } from "./support";

test("a bad URL, a wrong password or a database that will not do is refused in one line, without the password", async () => {
  const { dataDir, base } = newScratch();
  const url = await newDatabase();
  const foreign = await newDatabase();
  await queryPostgres(foreign, "create table invoices (id int)");
  const { admin } = await sharedPostgres();
  await admin(`create role guest login password '${POSTGRES_PASSWORD}'`);
  const withPassword = (password) => url.replace(POSTGRES_PASSWORD, password);
  for (const [given, reason] of [
    [url.replace("postgres:", "mysql:"), "DATABASE_URL must look like"],
    [url.replace(/:\d+/, ":port"), "DATABASE_URL must look like"],
    [withPassword(`12/${POSTGRES_PASSWORD}`), "percent-encoded"],
    [withPassword(`#${POSTGRES_PASSWORD}`), "percent-encoded"],
    [withPassword(`not-${POSTGRES_PASSWORD}`), 'password authentication failed for user "wheelhouse"'],
    [`${url}?host=${base}`, "nothing listens there"],
    [`${url}x`, "does not exist"],
    [`${url}?sslmode=require`, "does not support SSL"],
    [`${url}?sslrootcert=${base}/ca.pem`, "ca.pem, which cannot be read"],
    [`${url}?options=-c%20default_transaction_read_only%3Don`, "read-only"],
    [`${url}?options=-c%20search_path%3Dabsent`, "names no schema"],
    [url.replace("//wheelhouse", "//guest"), "permission denied for schema public"],
    [await newDatabase("template template0 locale_provider libc encoding 'LATIN1'"), "its encoding is LATIN1"],
    [foreign, `another program's tables, such as "invoices"`],
  ]) {
    const { message, stack } = await openTestStore(given, dataDir).catch((error) => error);
    expect(message).toContain(reason);
    expect(message).not.toContain("\n");
    expect(stack).not.toContain(POSTGRES_PASSWORD);
  }
  expect(readdirSync(dataDir).filter((name) => name !== "server.lock")).toEqual([]);
});

test("the server and doctor both name an unreachable database", async () => {
  const { env, base, folder, dataDir } = newScratch();
  const variables = { ...env, DATABASE_URL: `postgres://user:hunter2@/db?host=${base}` };
  const args = [folder, "--data-dir", dataDir, "--port", "0"];
  const [server, doctor] = await Promise.all([
    launch(variables, ...args).ended,
    launch(variables, "doctor", ...args).ended,
  ]);
  const line = `Cannot use PostgreSQL at ${base}:5432/db: nothing listens there.`;
  expect(server).toEqual({ code: 1, output: `wheelhouse: ${line}\n` });
  expect(doctor).toEqual({ code: 1, output: expect.stringContaining(`FAIL  Database        ${line}`) });
});

test("a data folder and a database that do not belong together never show an empty product", async () => {
  const [url, empty] = [await newDatabase(), await newDatabase()];
  const [onSqlite, onPostgres] = [await openTestStore(null), await openTestStore(url)];
  await expect(openTestStore(url, onPostgres.dataDir)).rejects.toThrow("Another Wheelhouse is using");
  await Promise.all([onSqlite.close(), onPostgres.close()]);
  await expect(openTestStore(empty, onSqlite.dataDir)).rejects.toThrow("Run wheelhouse move-to-postgres");
  await expect(openTestStore(url, onSqlite.dataDir)).rejects.toThrow("belongs with another data folder");
  await expect(openTestStore(url)).rejects.toThrow("belongs with another data folder");
  await expect(openTestStore(empty, onPostgres.dataDir)).rejects.toThrow("belongs with a database in use");
  await expect(openTestStore(null, onPostgres.dataDir)).rejects.toThrow("Set DATABASE_URL");
  expect(await checkPostgres(onPostgres.dataDir, url)).toMatch(/^PostgreSQL at 127.0.0.1:\d+\/\w+$/);
  expect(await checkPostgres(newScratch().dataDir, empty)).toContain("to be filled at the first start");
  await expect(checkPostgres(onSqlite.dataDir, empty)).rejects.toThrow("Run wheelhouse move-to-postgres");

  // As a kill leaves it, between the first commit and the writing of the folder's id.
  rmSync(join(onPostgres.dataDir, "postgres.id"));
  await queryPostgres(url, "update wheelhouse_installation set paired = false");
  await (await openTestStore(url, onPostgres.dataDir)).close();
  await queryPostgres(url, "insert into kysely_migration values ('999-future', '2999-01-01')");
  await expect(openTestStore(url, onPostgres.dataDir)).rejects.toThrow("cannot be opened by this version");
});

test("two installations share a database, each in its own schema", async () => {
  const url = await newDatabase();
  await queryPostgres(url, "create schema other");
  const [one, two] = [await openTestStore(url), await openTestStore(`${url}?options=-c%20search_path%3Dother`)];
  await one.db.insertInto("settings").values({ key: "a", value: "" }).execute();
  expect(await two.db.selectFrom("settings").selectAll().execute()).toEqual([]);
});
