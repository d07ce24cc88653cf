import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { LIMITS } from "@/server/checkpoints/limits";
import { openEditor } from "@/test/documents/editors";
import { openChat } from "@/test/support/chat";
import { scriptedModel } from "@/test/support/stand-ins";
import { lines, startRig } from "./rig";

const bash = (command: string) => ({ name: "bash", input: { command } });
const write = (path: string, content: string) => ({ name: "write_file", input: { path, content } });

async function start(options = {}) {
  const model = await scriptedModel();
  const rig = await startRig({ ...options, env: model.env });
  const chat = openChat(rig.app, { mode: "autonomous" });
  const preview = ({ id }) => rig.app.api.sessions.previewUndo.query({ sessionId: chat.sessionId, turnId: id });
  return { ...rig, model, chat, preview };
}

test("a hand edit survives a retry", async () => {
  const { app, model, chat } = await start({ files: { "f.txt": lines(3) } });
  model.reply("first try", { tools: [bash("echo first >> f.txt")] }, "Done");
  model.reply("second try", { tools: [bash("echo second >> f.txt")] }, "Done");
  const turn = await chat.say("first try");
  const editor = await openEditor(app, "f.txt");
  editor.type("line 1", " by hand");
  await editor.save();
  await chat.say("second try", { replaces: { turnId: turn.id } });
  expect(app.read("f.txt")).toBe("line 1 by hand\nline 2\nline 3\nsecond\n");
});

test("a turn that writes nothing waits for no checkpoint, and a later write is still undone", async () => {
  const { app, model, chat } = await start({ files: { "f.txt": "before\n" } });
  const begin = vi.spyOn(app.services.checkpoints, "begin");
  const read = { name: "read_file", input: { path: "f.txt" } };
  model.reply("look", { tools: [read] }, "Seen");
  const looked = await chat.say("look");
  expect([looked.changes, begin.mock.calls]).toEqual([{ files: [], total: 0, gap: null }, []]);

  const hold = model.hold();
  model.reply("change it", { text: "Thinking", hold, tools: [bash("echo agent >> f.txt")] }, "Done");
  const sent = await chat.send("change it");
  await hold.reached;
  app.write("f.txt", "another program\n");
  hold.release();
  await chat.ended(sent);
  await chat.undo(looked);
  expect(app.read("f.txt")).toBe("another program\n");
});

test("a turn of file tools alone records exactly the files that it wrote", async () => {
  const files = { ".gitignore": "*.log\n", "src/f.txt": lines(9), "other.txt": "old\n" };
  const { app, model, chat, shell, save, exists } = await start({ files });
  shell("ln -s src link; git init -q nested; echo kept > nested/kept.txt");
  const edit = { name: "edit_file", input: { path: "link/f.txt", old_string: "line 1\n", new_string: "agent\n" } };
  const read = { name: "read_file", input: { path: "link/f.txt" } };
  const writes = [write("new/[a]*.txt", "new\n"), write("nested/in.txt", "in\n"), write("debug.log", "log\n")];
  const hold = model.hold();
  model.reply("work", { tools: [read, edit, ...writes] }, { text: "Working", hold });
  const sent = await chat.send("work");
  await hold.reached;
  save("src/f.txt", app.read("src/f.txt").replace("line 9", "person"));
  save("other.txt", "person\n");
  app.write("stray.txt", "another program\n");
  // Puts those changes into the store that all turns share.
  await app.services.checkpoints.tidy(app.workspaceId);
  hold.release();
  const turn = await chat.ended(sent);
  expect(turn.changes.files.map(({ path }) => path)).toEqual(["nested/in.txt", "new/[a]*.txt", "src/f.txt"]);
  expect(turn.changes.gap).toBe("Undo does not cover debug.log (ignored).");
  await chat.undo(turn);
  expect([app.read("src/f.txt"), app.read("other.txt")]).toEqual([lines(9).replace("line 9", "person"), "person\n"]);
  expect(["new", "nested/in.txt", "nested/kept.txt", "stray.txt"].filter(exists)).toEqual([
    "nested/kept.txt",
    "stray.txt",
  ]);
});

test("files made in a terminal during a turn and after it survive its undo", async () => {
  const { app, model, chat, preview, exists } = await start();
  const { workspaceId } = app;
  const hold = model.hold();
  model.reply("work", { tools: [write("agent.txt", "agent\n"), bash("ls")] }, { text: "Working", hold });
  const sent = await chat.send("work");
  await hold.reached;
  const terminal = await app.api.terminals.create.mutate({ workspaceId });
  const socket = app.socket("/sockets/terminal", { workspaceId, terminalId: terminal.id });
  await new Promise((resolve) => socket.addEventListener("message", resolve));
  socket.send(JSON.stringify({ type: "input", data: "mkdir out; echo 1,2 > out/results.csv\r" }));
  await expect.poll(() => app.read("out/results.csv")).toBe("1,2\n");
  hold.release();
  const turn = await chat.ended(sent);
  app.write("notes.txt", "notes\n");

  expect((await preview(turn)).files).toEqual([
    { path: "agent.txt", action: "delete", state: "clean", caution: null },
    { path: "out/results.csv", action: "delete", state: "unclear", caution: "terminal" },
  ]);
  await chat.undo(turn);
  expect(["agent.txt", "out/results.csv", "notes.txt"].filter(exists)).toEqual(["out/results.csv", "notes.txt"]);
});

test("three turns are undone to the first, and after a restart redone exactly", async () => {
  const { app, model, chat, fingerprint } = await start({
    git: true,
    files: { "报告.txt": "\ufeff一\r\n二\r\n", "old.txt": "old\n" },
  });
  const edit = { name: "edit_file", input: { path: "报告.txt", old_string: "一", new_string: "壹" } };
  model.reply("one", { tools: [{ name: "read_file", input: { path: "报告.txt" } }] }, { tools: [edit] }, "Edited");
  model.reply("two", { tools: [write("src/new.txt", "new\n"), bash("rm old.txt")] }, "Moved");
  model.reply("three", { tools: [bash("echo more >> src/new.txt; echo 三 >> 报告.txt")] }, "Added");
  const states = [fingerprint()];
  const turns = [];
  for (const text of ["one", "two", "three"]) {
    turns.push(await chat.say(text));
    states.push(fingerprint());
  }
  expect(new Set(states).size).toBe(4);
  const { sessionId } = chat;
  const diff = await app.api.review.diff.query({ sessionId, turnId: turns[0].id, path: "报告.txt" });
  expect(diff.text).toEqual({ kind: "text", original: "一\n二\n三\n", modified: "壹\n二\n三\n" });

  await chat.undo(turns[0]);
  expect(fingerprint()).toBe(states[0]);
  await app.restart();
  for (const state of states.slice(1)) {
    expect(await app.api.sessions.redo.mutate({ sessionId })).toEqual([]);
    expect(fingerprint()).toBe(state);
  }
  expect(await chat.until((session) => session.turns.length === 3 && session.turns)).toEqual(turns);
});

test("150,000 files and a 1 GB file do not hold up a turn, which says what it left out", async () => {
  // A loaded machine can need longer for this capture than a turn waits for one.
  const { beginMs } = LIMITS;
  LIMITS.beginMs = 50_000;
  onTestFinished(() => void Object.assign(LIMITS, { beginMs }));
  const { app, model, chat, shell } = await start({ files: { "a.txt": "a\n" } });
  // Hard links, because they are several times quicker to make than files.
  shell(
    "mkdir -p data/0; cd data/0; seq 1000 | xargs touch; cd ..; for n in $(seq 149); do cp -rl 0 $n; done; truncate -s 1G ../big.bin",
  );
  model.reply("hi", { tools: [bash("echo b >> a.txt")] }, { text: "Hello", hold: model.hold() });
  const sent = await chat.send("hi");
  await chat.until(({ turns }) => turns[0]?.parts.some((part) => part.type === "text"));
  await chat.stop();
  const { outcome, changes } = await chat.ended(sent);
  expect(outcome).toEqual({ reason: "stopped" });
  expect(changes).toMatchObject({
    total: 1,
    gap: "Undo does not cover data/ (too much to capture); big.bin (over 8 MB).",
  });
  expect(Number.parseInt(execFileSync("du", ["-sk", join(app.dataDir, "state")]).toString(), 10)).toBeLessThan(1024);
});

test("a worktree is not removed with unsaved text in it, and its sessions go on in the main workspace", async () => {
  const { app, model } = await start({ git: true, files: { "f.txt": lines(3) } });
  const { id: workspaceId } = await app.api.workspaces.addWorktree.mutate({ workspaceId: app.workspaceId });
  const inWorktree = Object.create(app, { workspaceId: { value: workspaceId } });
  const there = openChat(inWorktree);
  await there.say("said in the worktree");
  const editor = await openEditor(inWorktree, "f.txt");
  editor.type("line 1", " unsaved");
  await editor.client.flush();
  const remove = () => app.api.workspaces.removeWorktree.mutate({ workspaceId });
  await expect(remove()).rejects.toThrow("unsaved text in f.txt");
  await editor.client.act({ kind: "revert" });
  await expect.poll(() => app.services.documents.unsavedPaths(workspaceId)).toEqual([]);
  await remove();

  expect(app.services.sessions.list(app.workspaceId)).toMatchObject([{ id: there.sessionId }]);
  const turn = await openChat(app, {}, there.sessionId).say("said afterwards");
  expect([turn.index, turn.outcome]).toEqual([1, { reason: "completed" }]);
  expect(model.requests().at(-1).raw).toContain("said in the worktree");
});
