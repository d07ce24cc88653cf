import { execFile } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { create } from "tar";
import { expect, onTestFinished, test } from "vitest";
import { startApp } from "@/server/app";
import { backUp } from "@/server/ops/backup";
import { doctor } from "@/server/ops/doctor";
import { restore } from "@/server/ops/restore";
import { startApp as startTestApp } from "@/test/support/app";
import { openChat, replyOf } from "@/test/support/chat";
import { connect } from "@/test/support/client";
import { CLI, startServer } from "@/test/support/process";
import { scriptedModel } from "@/test/support/stand-ins";

function wheelhouse({ env, base }, ...args): Promise<{ code: unknown; output: string }> {
  return new Promise((resolve) => {
    execFile(process.execPath, [CLI, ...args], { env, cwd: base }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, output: stdout + stderr }),
    );
  });
}

test("SIGTERM in the middle of a turn keeps the text, ends the command, and leaves a log without secrets", async () => {
  const model = await scriptedModel();
  const server = await startServer({ env: { ...model.env, WHEELHOUSE_LOG: "debug" } });
  onTestFinished(server.dispose);
  const command = "echo $$ > pid; exec tail -f /dev/null";
  model.reply("private words", { text: "So far.", tools: [{ name: "bash", input: { command } }] });
  model.reply("fail", { error: { status: 400, message: `Bad request with ${server.token}` } });
  await openChat(server).say("private words that fail");
  await fetch(`${server.url}?token=${server.token}`, { redirect: "manual" });
  const chat = openChat(server);
  await chat.send("private words");
  await chat.answer("allow");
  await expect.poll(() => existsSync(join(server.folder, "pid")) && server.read("pid")).toMatch(/\d+\n/);

  await server.kill("SIGTERM");
  expect(() => process.kill(Number(server.read("pid")), 0)).toThrow("ESRCH");
  expect(readdirSync(server.dataDir).filter((name) => /-wal$|server\.json/.test(name))).toEqual([]);
  const log = server
    .output()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(log).toContainEqual(expect.objectContaining({ level: "info", via: "http", name: "GET /", outcome: "ok" }));
  expect(log).toContainEqual(expect.objectContaining({ msg: "Stopping", signal: "SIGTERM" }));
  expect(log.filter(({ level }) => level === "error")).toEqual([]);
  expect(server.output()).not.toMatch(new RegExp(`${server.token}|private words`));

  await server.restart();
  const turn = await chat.until(({ turns }) => turns[0].outcome && turns[0]);
  expect([replyOf(turn), turn.outcome.reason]).toEqual(["So far.", "interrupted"]);
  expect((await chat.say("hello")).outcome.reason).toBe("completed");
});

test("metrics need a sign-in, and count turns and calls by route", async () => {
  const app = await startTestApp({ env: (await scriptedModel()).env });
  expect((await fetch(`${app.url}metrics`)).status).toBe(401);
  expect((await app.fetch("/metrics")).headers.get("content-type")).toContain("version=0.0.4");
  const chat = openChat(app);
  await chat.say("hello");
  await app.fetch(`/api/sessions/${chat.sessionId}/messages`);
  const text = await (await app.fetch("/metrics")).text();
  for (const line of [
    'wheelhouse_turns_total{backend="builtin",reason="completed"} 1',
    'wheelhouse_calls_total{via="trpc",name="sessions.send",outcome="ok"} 1',
    'wheelhouse_calls_total{via="http",name="GET /api/sessions/:id/messages",outcome="ok"} 1',
    'wheelhouse_sessions{status="idle"} 1',
    "wheelhouse_workspaces 1",
    "process_resident_memory_bytes",
  ])
    expect(text).toContain(line);
  expect(text).not.toContain(chat.sessionId);
});

test("a backup taken in the middle of a turn restores to a working server in another folder", async () => {
  const model = await scriptedModel();
  const app = await startTestApp({ postgres: false, env: { ...model.env, WHEELHOUSE_TOKEN: undefined } });
  app.disconnect();
  const signedIn = (url) => {
    const client = connect(url, {}, { "x-api-key": app.token });
    onTestFinished(client.disconnect);
    return { ...client, workspaceId: app.workspaceId };
  };
  const before = signedIn(app.url);
  const project = join(app.dataDir, "projects", "名前 one");
  mkdirSync(project, { recursive: true });
  writeFileSync(join(project, "run.sh"), "true", { mode: 0o755 });
  symlinkSync(app.home, join(project, "link"));
  const { id: projectId } = await app.services.workspaces.add({ root: project });
  const hold = model.hold();
  model.reply("write", { tools: [{ name: "write_file", input: { path: "a.txt", content: "new" } }] }, "Written.");
  model.reply("slow", { text: "Half", hold });
  const [done, running] = [openChat(before, { mode: "accept_edits" }), openChat(before)];
  const written = await done.say("write");
  await running.send("slow");
  await running.until(({ turns }) => replyOf(turns[0]) === "Half");

  const file = join(app.base, "backup.tar.gz");
  const dataDir = join(app.base, "restored");
  expect(await wheelhouse(app, "backup", "backup.tar.gz", "--data-dir", app.dataDir)).toMatchObject({ code: 0 });
  hold.release();
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await wheelhouse(app, "restore", file, "--data-dir", app.dataDir)).toEqual({
    code: 1,
    output: expect.stringContaining("Another Wheelhouse is using"),
  });
  expect(await wheelhouse(app, "restore", file, "--data-dir", dataDir)).toMatchObject({ code: 0 });
  const moved = join(dataDir, "projects", "名前 one");
  expect([statSync(dataDir).mode & 0o777, statSync(join(moved, "run.sh")).mode & 0o100]).toEqual([0o700, 0o100]);
  expect(readlinkSync(join(moved, "link"))).toBe(app.home);

  const restored = await startApp({ ...app.services.config, dataDir, port: 0 });
  onTestFinished(restored.close);
  // The token was sealed, so the key came along.
  expect(restored.token).toBe(app.token);
  expect(restored.services.workspaces.get(projectId).root).toBe(moved);
  const after = signedIn(restored.url);
  const turn = await openChat(after, {}, running.sessionId).until(({ turns }) => turns[0].outcome && turns[0]);
  expect([replyOf(turn), turn.outcome.reason]).toEqual(["Half", "interrupted"]);
  await openChat(after, {}, done.sessionId).undo(written);
  expect(existsSync(join(app.folder, "a.txt"))).toBe(false);
});

test("a damaged archive, or a wrong place, is refused and changes nothing", async () => {
  const { base, dataDir, folder } = await startTestApp({ postgres: false, files: { "a.txt": "a" } });
  const file = join(base, "backup.tar.gz");
  await backUp({ dataDir, file, version: "1" });
  const good = readFileSync(file);
  for (const [options, reason] of [
    [{ file }, "already exists"],
    [{ file: join(dataDir, "b.tar.gz") }, "inside the data folder"],
    [{ file: join(base, "no", "b.tar.gz") }, "does not exist"],
    [{ file: join(base, "b.tar.gz"), dataDir: folder }, "holds no Wheelhouse data"],
  ] as const)
    await expect(backUp({ dataDir, version: "1", ...options })).rejects.toThrow(reason);
  await expect(restore({ dataDir: folder, file })).rejects.toThrow("is not empty");
  expect(readdirSync(folder)).toEqual(["a.txt"]);

  await create({ file, cwd: folder, gzip: true }, ["a.txt"]);
  const flipped = (at) => good.map((byte, index) => (index === at ? byte ^ 1 : byte));
  const empty = join(base, "empty");
  mkdirSync(empty);
  const foreign = readFileSync(file);
  for (const bytes of [
    foreign,
    "",
    "text",
    good.subarray(0, -4),
    flipped(good.length >> 1),
    flipped(good.length - 6),
  ]) {
    writeFileSync(file, bytes);
    for (const target of [empty, join(base, "new", "data")])
      await expect(restore({ dataDir: target, file })).rejects.toThrow("nothing was changed");
    expect([readdirSync(empty), existsSync(join(base, "new"))]).toEqual([[], false]);
  }
});

test("doctor passes a healthy server, and names what is wrong with a broken one", async () => {
  const app = await startTestApp();
  const healthy = await wheelhouse(app, "doctor", app.folder, "--data-dir", app.dataDir, "--base-url", app.url);
  expect(healthy).toEqual({ code: 0, output: expect.stringMatching(/ok +Public address .*sockets included/) });

  const withoutSockets = createServer(async (request, response) => {
    const answer = await fetch(new URL(request.url, app.url));
    response.writeHead(answer.status, { "content-type": answer.headers.get("content-type") }).end(await answer.text());
  });
  await once(withoutSockets.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => withoutSockets.close().closeAllConnections());
  const baseUrl = new URL(`http://127.0.0.1:${withoutSockets.address().port}/`);
  expect((await doctor({ ...app.services.config, baseUrl })).at(-1).text).toContain("does not pass WebSockets on");

  const dataDir = join(app.base, "broken");
  mkdirSync(dataDir);
  writeFileSync(join(dataDir, "wheelhouse.db"), "not a database");
  writeFileSync(join(dataDir, "secret.key"), "short");
  const bare = { ...app, env: { ...app.env, PATH: join(app.base, "bin") } };
  const broken = await wheelhouse(bare, "doctor", "nowhere", "--data-dir", dataDir, "--port", new URL(app.url).port);
  expect(broken.code).toBe(1);
  const failed = broken.output.match(/(?<=^FAIL +)\S.{14}/gm).map((name) => name.trim());
  expect(failed).toEqual(["git", "Workspace", "Data folder", "Database", "Server"]);
});
