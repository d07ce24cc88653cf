import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import sharp from "sharp";
import { expect, test } from "vitest";
import { serveOnLoopback } from "@/test/support/stand-ins";
import { call, cardsOf, setUp } from "./support";

const edit = (path, old_string, new_string, more = {}) => call("edit_file", { path, old_string, new_string, ...more });
const read = (path, more = {}) => call("read_file", { path, ...more });
const bash = (command, more = {}) => call("bash", { command, ...more });
const isRunning = (pid) => existsSync(`/proc/${Number(pid)}/cwd`);

test("reads, lists and searches files, and shows pictures and PDFs to the model", async () => {
  const picture = await sharp({ create: { width: 8, height: 8, channels: 3, background: "red" } })
    .png()
    .toBuffer();
  const long = Array.from({ length: 2500 }, (_, at) => `n${at + 1}`).join("\n");
  const files = { "src/报告.txt": "one\nneedle 界\n", "long.txt": long, "a.png": picture, "b.pdf": "%PDF-1.4 tiny" };
  const { run, model } = await setUp({ files, mode: "ask" });

  expect(
    await run(
      read("src/报告.txt", { offset: null }),
      read("long.txt", { offset: 2499 }),
      call("list_files"),
      call("glob", { pattern: "*.txt" }),
      call("grep", { pattern: "NEEDLE", ignore_case: true }),
      call("grep", { pattern: "one", path: "src/报告.txt" }),
      read("missing.txt"),
      read("../outside.txt"),
      read("long.txt"),
    ),
  ).toEqual([
    "1\tone\n2\tneedle 界",
    "2499\tn2499\n2500\tn2500",
    "a.png\nb.pdf\nlong.txt\nsrc/",
    "long.txt\nsrc/报告.txt",
    "src/报告.txt:2: needle 界",
    "src/报告.txt:1: one",
    expect.stringMatching(/missing\.txt.*not exist/),
    expect.stringMatching(/outside the workspace/),
    expect.stringMatching(/n2000\n.*Continue with offset 2001/),
  ]);

  await run(read("a.png"), read("b.pdf"));
  const { raw } = model.requests().at(-1);
  expect(raw).toContain(`"media_type":"image/png","data":"${picture.toString("base64")}"`);
  expect(raw).toContain(`"media_type":"application/pdf","data":"${btoa(files["b.pdf"])}"`);
});

test("a search leaves out secret files, and one that is named asks first", async () => {
  const files = { ".env": "KEY=secret", "certs/a.pem": "KEY=secret", ".env.example": "KEY=" };
  const { run, begin, chat } = await setUp({ files });
  expect(await run(call("grep", { pattern: "KEY" }))).toEqual([".env.example:1: KEY="]);
  const finish = await begin(call("grep", { pattern: "KEY", path: ".env" }));
  await chat.answer("allow");
  expect((await finish()).results).toEqual([".env:1: KEY=secret"]);
});

test("edits wait for approval, and never work from a stale read", async () => {
  const { app, chat, begin, run } = await setUp({ files: { "a.txt": "one\n2\n3\n4\ntwo two\n" }, mode: "ask" });

  let finish = await begin(read("a.txt"), edit("a.txt", "one", "$& 1"));
  expect(await chat.request()).toMatchObject({ diffs: [{ path: "a.txt", added: 1, removed: 1 }] });
  expect(app.read("a.txt")).toContain("one");
  app.write("a.txt", "one\n2\n3\n4\ntwo two by hand\n");
  await chat.answer("allow");
  expect(cardsOf((await finish()).turn)[1]).toMatchObject({ status: "completed", diffs: [{ path: "a.txt" }] });
  expect(app.read("a.txt")).toBe("$& 1\n2\n3\n4\ntwo two by hand\n");

  const stale = expect.stringContaining("has changed since you last read it");
  finish = await begin(
    edit("a.txt", "3", "three"),
    edit("a.txt", "4", "four"),
    call("write_file", { path: "a.txt", content: "" }),
  );
  await chat.answer("allow");
  expect((await finish()).results).toEqual([expect.stringMatching(/^Changed.*Other parts/s), stale, stale]);
  expect(app.read("a.txt")).toBe("$& 1\n2\nthree\n4\ntwo two by hand\n");

  await app.restart();
  expect(await run(edit("a.txt", "4", "four"))).toEqual([stale]);
  const [, twice, absent] = await run(read("a.txt"), edit("a.txt", "two", "2"), edit("a.txt", "two  two", "2"));
  expect(twice).toContain("2 times");
  expect(absent).toContain("starts on line 5:\ntwo two by hand");

  finish = await begin(call("write_file", { path: "new/dir/b.txt", content: "b" }));
  await chat.answer("reject");
  expect((await finish()).results).toEqual([expect.stringContaining("Denied: The user rejected this.")]);
  expect(existsSync(join(app.folder, "new"))).toBe(false);

  finish = await begin(call("write_file", { path: "new/dir/b.txt", content: "b" }));
  await chat.answer("allow");
  await finish();
  expect(app.read("new/dir/b.txt")).toBe("b");
});

test("a file that the model has not read is not replaced, even after an edit to a part of it", async () => {
  const { app, run } = await setUp({ files: { "a.txt": "one\ntwo\n", "empty.txt": "" } });
  const write = (path) => call("write_file", { path, content: "new" });
  const unread = expect.stringContaining("you have not read it");
  expect(await run(write("a.txt"), edit("a.txt", "one", "1"), write("./a.txt"), write("empty.txt"))).toEqual([
    unread,
    "Changed a.txt.",
    unread,
    "Changed empty.txt.",
  ]);
  expect(app.read("a.txt")).toBe("1\ntwo\n");
  await run(read("a.txt"));
  await app.restart();
  await run(write("a.txt"));
  expect(app.read("a.txt")).toBe("new");
});

test("an edit leaves a file's BOM, line endings and encoding as they were, or is refused", async () => {
  const variants = (x) => ({
    "bom.txt": Buffer.from(`\uFEFFx=${x}\ny\n`),
    "plain.txt": Buffer.from(`x=${x}\ny\n`),
    "crlf.txt": Buffer.from(`x=${x}\r\ny\r\n`),
    "utf16.txt": Buffer.from(`\uFEFF界\nx=${x}\ny\n`, "utf16le"),
  });
  const foreign = {
    "latin1.txt": Buffer.from("caf\xe9\nx=1\n", "latin1"),
    "sjis.txt": iconv.encode("日本語の表示\nx=1\n", "shift_jis"),
  };
  const { app, run } = await setUp({ files: { ...variants(1), ...foreign } });
  await run(...Object.keys(variants(1)).map((path) => edit(path, "x=1\ny", "x=2\r\ny")));
  for (const [path, bytes] of Object.entries(variants(2))) expect(app.readBytes(path), path).toEqual(bytes);

  for (const [path, bytes] of Object.entries(foreign)) {
    expect(await run(edit(path, "x=1", "x=2"))).toEqual([expect.stringContaining("not valid UTF-8")]);
    expect(app.readBytes(path)).toEqual(bytes);
  }
});

test("bad calls each get a result, and the rest of the reply still runs", async () => {
  const { run, chat } = await setUp({ files: { "a.txt": "a" } });
  expect(await run(call("no_such_tool"), read(7), call("bash", "[1]"), read("a.txt"))).toEqual([
    expect.stringMatching(/no tool named no_such_tool.*read_file/),
    expect.stringMatching(/Invalid arguments for read_file[\s\S]*path/),
    expect.stringContaining("not a valid JSON object"),
    "1\ta",
  ]);
  expect(cardsOf(chat.state.turns[0]).map(({ status }) => status)).toEqual(["failed", "failed", "failed", "completed"]);
});

test("commands report output and exit code, keep long output, and inherit none of the server's settings", async () => {
  const env = { NODE_ENV: "production", PORT: "9", WHEELHOUSE_PRIVATE: "private", MINE: "kept" };
  const { run } = await setUp({ env, files: { "env.sh": "env", "fail.sh": "echo out; echo err >&2; cat; exit 3" } });

  const [variables, failed, long] = await run(bash("sh env.sh"), bash("sh fail.sh"), bash("seq 1 100000"));
  expect(variables).toContain("MINE=kept");
  expect(variables).not.toMatch(/NODE_ENV|^PORT|WHEELHOUSE_|ANTHROPIC_/m);
  expect(failed).toBe("out\nerr\n[Exit code 3.]");
  expect(long.length).toBeLessThan(31_000);
  expect(long).toMatch(/^1\n2\n[\s\S]*left out[\s\S]*\n100000$/);

  expect(await run(bash("seq 1 3000000"))).toEqual([expect.stringMatching(/^1\n2\n[\s\S]*\n3000000$/)]);

  const [, id] = /id "(\w+)"/.exec(long);
  expect(await run(call("read_output", { id, contains: "54321" }))).toEqual(["54321\t54321"]);
});

test("a hung command becomes a job, and no job outlives Stop, job_kill or the agent", async () => {
  const { app, chat, begin, run } = await setUp({ files: { "hang.sh": 'echo $$ > "$1"; echo ready; exec sleep 600' } });
  const pidIn = async (file) => {
    await expect.poll(() => app.read(file)).toMatch(/\n/);
    return app.read(file);
  };

  const started = await run(bash("sh hang.sh a", { timeout_seconds: 0 }), bash("sh hang.sh b", { timeout_seconds: 0 }));
  expect(started).toEqual([expect.stringContaining("Still running as job-1"), expect.stringContaining("job-2")]);
  const [a, b] = [await pidIn("a"), await pidIn("b")];
  const [status, ended] = await run(call("job_output", { id: "job-1" }), call("job_kill", { id: "job-1" }));
  expect(status).toContain("Still running");
  expect(started[0] + status + ended).toMatch(/ready[\s\S]*(Ended by SIGTERM|Exit code 143)/);
  expect([a, b].map(isRunning)).toEqual([false, true]);

  const finish = await begin(bash("sh hang.sh c"), bash("touch never"));
  const c = await pidIn("c");
  await chat.until(({ turns }) => cardsOf(turns.at(-1))[0]?.output?.text === "ready\n");
  await chat.stop();
  expect((await finish()).turn.outcome).toEqual({ reason: "stopped" });
  await expect.poll(() => isRunning(c)).toBe(false);
  expect(existsSync(join(app.folder, "never"))).toBe(false);

  expect(isRunning(b)).toBe(true);
  await app.api.sessions.archive.mutate({ sessionId: chat.sessionId, archived: true });
  await expect.poll(() => isRunning(b)).toBe(false);
});

test("pnpm publish is denied and pnpm install runs", async () => {
  const files = { "package.json": "{}", "pnpm-lock.yaml": "lockfileVersion: '9.0'\n" };
  const { app, run } = await setUp({ files });
  // Stands in for the program, which is not on the test's PATH. What is tested is which commands get to start.
  writeFileSync(join(app.base, "bin/pnpm"), '#!/bin/sh\necho "$@" >> ran.txt\n', { mode: 0o755 });

  const [publish] = await run(bash("pnpm publish"), bash("pnpm install"));
  expect(publish).toMatch(/^Denied: .*publish/i);
  expect(app.read("ran.txt")).toBe("install\n");
});

test("fetch asks first, asks again only for another host, and runs alongside other reads", async () => {
  const hits = [];
  const other = await serveOnLoopback((request, response) => {
    hits.push(request.url);
    response.setHeader("content-type", "text/html; charset=iso-8859-1");
    response.end(Buffer.from("<script>x()</script><h1>Caf\xe9</h1><a href='/next'>More</a>", "latin1"));
  });
  const first = await serveOnLoopback((request, response) => {
    response.writeHead(302, { location: request.url === "/" ? "/same-host" : `${other}/page` }).end();
  });
  const { chat, begin } = await setUp({ files: { "a.txt": "a" } });

  let finish = await begin(call("fetch", { url: first }), read("a.txt"));
  await chat.until(({ turns }) => turns[0] && cardsOf(turns[0])[1]?.status === "completed");
  expect(await chat.answer("allow")).toMatchObject({ detail: `${first}/` });
  expect(await chat.answer("reject")).toMatchObject({ detail: `${other}/page` });
  expect((await finish()).results).toEqual([expect.stringContaining("Denied"), "1\ta"]);
  expect(hits).toEqual([]);

  finish = await begin(call("fetch", { url: first }), call("fetch", { url: "file:///a.txt" }));
  await chat.answer("allow");
  await chat.answer("allow");
  expect((await finish()).results).toEqual([`Café\n\nMore [${other}/next]`, expect.stringContaining("not an http")]);
});

test("the plan, questions and skills reach the session", async () => {
  const skill = "---\nname: ship\ndescription: How to ship\n---\nTag, then push.";
  const { app, chat, begin } = await setUp({ files: { ".agents/skills/ship/SKILL.md": skill } });
  const todos = [{ content: "Ship", status: "in_progress" }];
  const finish = await begin(
    call("todos", { todos }),
    call("skill", { name: "ship" }),
    call("ask_user", { questions: [{ prompt: "Which colour?", options: ["Red", "Blue"] }] }),
  );
  const { id: requestId } = await chat.request();
  await app.api.sessions.answer.mutate({
    sessionId: chat.sessionId,
    requestId,
    answer: { kind: "reply", answers: [["Blue"]] },
  });
  expect((await finish()).results).toEqual([
    "0 of 1 done.",
    expect.stringContaining("Tag, then push."),
    "Which colour?\n→ Blue",
  ]);
  expect(chat.state.head.plan).toEqual(todos);
});
