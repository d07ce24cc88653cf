import { once } from "node:events";
import { chmodSync, lstatSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { MAX_TEXT_BYTES } from "@/lib/documents/protocol";
import { startApp } from "@/test/support/app";
import { agentEdit, openEditor } from "./editors";

const ABC = "alpha\nbeta\ngamma\n";

async function start(files = { "f.txt": ABC }) {
  const app = await startApp({ files });
  return { app, editor: await openEditor(app, Object.keys(files)[0]) };
}

describe("people", () => {
  test("see each other's typing and cursors, and undo only their own", async () => {
    const { app, editor } = await start();
    const other = await openEditor(app, "f.txt", "Teammate");
    editor.type("alpha", " mine");
    other.type("", "REMOTE ");
    other.client.select({ anchor: 0, head: 6 });
    await expect.poll(() => editor.text).toBe("REMOTE alpha mine\nbeta\ngamma\n");
    await expect
      .poll(() => editor.client.state.peers.map((peer) => [peer.name, editor.client.selectionOf(peer)]))
      .toEqual([["Teammate", { anchor: 0, head: 6 }]]);

    editor.client.undo();
    editor.client.undo();
    await expect.poll(() => [editor.text, other.text]).toEqual([`REMOTE ${ABC}`, `REMOTE ${ABC}`]);
    editor.client.redo();
    await editor.save();
    expect(app.read("f.txt")).toBe("REMOTE alpha mine\nbeta\ngamma\n");
    other.offline();
    await editor.until(({ peers }) => peers.length === 0);
  });

  test("typing that follows a save keeps the file unsaved", async () => {
    const { app, editor } = await start();
    const saved = new Promise((resolve) => app.services.documents.onPersonWrite(resolve));
    editor.type("alpha", "1");
    const saving = editor.save();
    await saved;
    editor.type("alpha1", "2");
    await saving;
    await editor.online();
    expect([app.read("f.txt").split("\n")[0], editor.text.split("\n")[0], editor.status.dirty]).toEqual([
      "alpha1",
      "alpha12",
      true,
    ]);
  });

  test("a discard can be undone", async () => {
    const { editor } = await start();
    editor.type("beta", "!");
    await editor.client.act({ kind: "revert" });
    expect([editor.text, editor.status.dirty]).toEqual([ABC, false]);
    editor.client.undo();
    expect(editor.text).toContain("beta!");
  });

  test("an edit made for a person is saved, unless it joins unsaved typing", async () => {
    const { app, editor } = await start({ "f.txt": ABC, "closed.txt": "\ufeffalpha\r\n" });
    const range = { startLineNumber: 1, startColumn: 1, endLineNumber: 1, endColumn: 2 };
    const edit = (path, text) =>
      app.api.documents.edit.mutate({ workspaceId: app.workspaceId, path, edits: [{ range, text }] });
    await edit("closed.txt", "A");
    await edit("f.txt", "A");
    editor.type("gamma", "!");
    await editor.online();
    await edit("f.txt", "B");
    await expect.poll(() => editor.text).toBe("Blpha\nbeta\ngamma!\n");
    expect([app.read("f.txt"), app.read("closed.txt")]).toEqual(["Alpha\nbeta\ngamma\n", "\ufeffAlpha\r\n"]);
  });
});

describe("a change on disk", () => {
  test("by a tool or a shell merges with unsaved typing on other lines", async () => {
    const { app, editor } = await start();
    const writes = [];
    app.services.documents.onPersonWrite(({ before, after }) =>
      writes.push([`${Buffer.from(before)}`, `${Buffer.from(after)}`]),
    );
    editor.type("alpha", " typed");
    await editor.online();
    await agentEdit(app, "f.txt", "gamma", "tool");
    expect(writes).toEqual([[ABC, "alpha typed\nbeta\ngamma\n"]]);

    editor.type("typed", " more");
    app.write("f.txt", app.read("f.txt").replace("beta", "shell"));
    await expect.poll(() => editor.text).toBe("alpha typed more\nshell\ntool\n");
    await editor.save();
    expect(app.read("f.txt")).toBe(editor.text);
  });

  test.each([
    ["ours", "alpha typed"],
    ["theirs", "shell"],
    ["both", "alpha typed\nshell"],
  ])("on a typed line is a conflict that outlasts a restart, until someone chooses %s", async (choice, result) => {
    const { app, editor } = await start();
    editor.type("alpha", " typed");
    await editor.online();
    app.write("f.txt", "shell\nbeta\nGAMMA\n");
    await expect(editor.save()).rejects.toThrow("also changed on disk");
    expect(editor.text).toBe("alpha typed\nbeta\nGAMMA\n");

    await agentEdit(app, "f.txt", "GAMMA", "agent");
    expect(app.read("f.txt")).toBe("shell\nbeta\nagent\n");
    editor.reload();
    await app.restart();
    await editor.online();
    expect(editor.status.conflicts).toMatchObject([{ line: 0, count: 1, theirs: ["shell"] }]);
    await editor.resolve(choice);
    await editor.save();
    expect(app.read("f.txt")).toBe(`${result}\nbeta\nagent\n`);
  });

  test("conflicts are settled one at a time, and one ends when its typing is undone", async () => {
    const { app, editor } = await start();
    editor.type("alpha", "1");
    editor.type("gamma", "2");
    await editor.online();
    app.write("f.txt", "A\nAA\nbeta\nG\n");
    await editor.until(({ status }) => status.conflicts.length === 2);
    editor.client.undo();
    await editor.until(({ status }) => status.conflicts.length === 1);
    expect(editor.text).toBe("alpha1\nbeta\nG\n");

    const seen = editor.status.conflicts;
    app.write("f.txt", "newer\nbeta\nG\n");
    await editor.resolve("ours", seen);
    expect(editor.status.conflicts).toMatchObject([{ theirs: ["newer"] }]);
  });

  test("a tool's edit of a line typed since it read fails, and writes nothing", async () => {
    const { app, editor } = await start();
    const { documents } = app.services;
    const base = await documents.readText(app.workspaceId, "f.txt");
    editor.type("alpha", " typed");
    await editor.online();
    for (const known of [base, null]) {
      await expect(documents.writeText(app.workspaceId, "f.txt", base.replace("alpha", "tool"), known)).rejects.toThrow(
        "at line 1 since it was read",
      );
    }
    expect([app.read("f.txt"), editor.text]).toEqual([ABC, "alpha typed\nbeta\ngamma\n"]);
  });

  test("that deletes the file leaves the text, which a save brings back in its format", async () => {
    const { app, editor } = await start({ "dir/f.txt": "\ufeffa\r\n" });
    editor.type("a", "b");
    rmSync(join(app.folder, "dir"), { recursive: true });
    await editor.until(({ status }) => status.unreadable === "missing");
    await editor.save();
    expect([app.read("dir/f.txt"), editor.status.unreadable]).toEqual(["\ufeffab\r\n", null]);
  });

  test("that makes the file binary is never saved over", async () => {
    const { app, editor } = await start();
    editor.type("alpha", "!");
    app.write("f.txt", "\0\0");
    await expect(editor.save()).rejects.toThrow("f.txt is a binary file");
    expect([app.read("f.txt"), editor.text]).toEqual(["\0\0", "alpha!\nbeta\ngamma\n"]);
  });
});

describe("unsaved text", () => {
  test("and its undo history outlast a restart, and a change made meanwhile", async () => {
    const { app, editor } = await start();
    editor.type("alpha", " stored");
    await editor.online();
    editor.offline();
    editor.type("stored", " offline");
    await app.restart();
    expect(await app.api.documents.unsaved.query({ workspaceId: app.workspaceId })).toEqual(["f.txt"]);
    app.write("f.txt", ABC.replace("gamma", "shell"));
    await editor.online();
    expect(editor.text).toBe("alpha stored offline\nbeta\nshell\n");
    editor.client.undo();
    editor.client.undo();
    expect(editor.text).toBe("alpha\nbeta\nshell\n");
  });

  test("that was typed offline over a line changed on disk becomes a conflict", async () => {
    const { app, editor } = await start();
    editor.offline();
    editor.type("alpha", " offline");
    editor.reload();
    await app.restart();
    app.write("f.txt", "shell\nbeta\nGAMMA\n");
    await editor.online();
    expect([editor.text, editor.status.conflicts[0].theirs]).toEqual(["alpha offline\nbeta\nGAMMA\n", ["shell"]]);
  });

  test("that two people typed offline on one line is kept twice, and they are told", async () => {
    const { app, editor } = await start();
    const other = await openEditor(app, "f.txt");
    const keptBoth = vi.fn();
    other.client.on({ keptBoth });
    for (const each of [editor, other]) each.offline();
    editor.type("beta", " first");
    other.type("beta", " second");
    await app.restart();
    for (const each of [editor, other]) await each.online();
    expect(other.text).toBe("alpha\nbeta second\nbeta first\ngamma\n");
    expect(keptBoth).toHaveBeenCalledOnce();
  });

  test("gets through after a connection drops silently", async () => {
    const app = await startApp({ files: { "f.txt": ABC } });
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => vi.useRealTimers());
    const sockets = vi.spyOn(app, "socket");
    const editor = await openEditor(app, "f.txt");
    sockets.mock.results[0].value.send = () => {};
    editor.type("alpha", "!");
    vi.advanceTimersByTime(20_000);
    await editor.online();
    await editor.save();
    expect([sockets.mock.calls.length, app.read("f.txt")]).toEqual([2, "alpha!\nbeta\ngamma\n"]);
  });

  test("that was typed offline outlasts the file's deletion", async () => {
    const { app, editor } = await start();
    editor.offline();
    editor.type("alpha", " offline");
    rmSync(join(app.folder, "f.txt"));
    await app.restart();
    await editor.online();
    await editor.save();
    expect(app.read("f.txt")).toBe("alpha offline\nbeta\ngamma\n");
  });

  test("follows a moved folder, open or not", async () => {
    const { app, editor } = await start({ "old/a.txt": "a\n", "old/b.txt": "b\n" });
    const { workspaceId } = app;
    const closed = await openEditor(app, "old/b.txt");
    closed.type("b", "!");
    await closed.online();
    closed.offline();
    editor.type("a", "!");
    await app.api.files.move.mutate({ workspaceId, from: "old", to: "new 名" });
    await editor.until(({ connected }) => connected && editor.client.path === "new 名/a.txt");
    await editor.save();
    expect([app.read("new 名/a.txt"), (await openEditor(app, "new 名/b.txt")).text]).toEqual(["a!\n", "b!\n"]);
  });
});

describe("bytes", () => {
  const sjis = (digit) => Buffer.from([0x93, 0xfa, 0x96, 0x7b, 0x0a, ...Buffer.from(`x=${digit}\n`)]);
  const utf16 = (digit) => Buffer.from(`\ufeffcafé\r\nx=${digit}\r\n`, "utf16le");
  const files = [
    ["UTF-8 with a BOM", (digit) => Buffer.from(`\ufeffx=${digit}\n`), null],
    ["UTF-8 without one", (digit) => Buffer.from(`x=${digit}`), null],
    ["mixed endings", (digit) => Buffer.from(`a\r\nx=${digit}\nb\rc\r\n`), null],
    ["UTF-16 LE", utf16, null],
    ["UTF-16 BE", (digit) => utf16(digit).swap16(), null],
    ["Latin-1", (digit) => Buffer.from(`caf\xe9\nx=${digit}\n`, "latin1"), "iso-8859-1"],
    ["Shift JIS", sjis, "shift_jis"],
  ];

  test("outside an edit stay as they were, or the edit is refused with the reason", async () => {
    const app = await startApp();
    for (const [path, bytes, encoding] of files) {
      app.write(path, bytes(1));
      if (encoding) {
        await expect(agentEdit(app, path, "x=1", "x=2")).rejects.toThrow("not valid UTF-8");
        const reader = await openEditor(app, path);
        reader.type("x=1", "0");
        await expect(reader.save()).rejects.toThrow("not valid UTF-8");
        expect(app.readBytes(path)).toEqual(bytes(1));
        await app.api.documents.setEncoding.mutate({ workspaceId: app.workspaceId, path, encoding });
        await reader.save();
        expect(app.readBytes(path), path).toEqual(bytes(10));
        app.write(path, bytes(1));
      }
      await agentEdit(app, path, "x=1", "x=2");
      expect(app.readBytes(path), path).toEqual(bytes(2));
      const editor = await openEditor(app, path);
      editor.type("x=2", "3");
      await editor.save();
      expect(app.readBytes(path), path).toEqual(bytes(23));
    }
  });

  test("a save keeps the mode and the symlink, and both names share one document", async () => {
    const { app, editor } = await start();
    chmodSync(join(app.folder, "f.txt"), 0o750);
    symlinkSync("f.txt", join(app.folder, "link"));
    const linked = await openEditor(app, "link");
    linked.type("alpha", "!");
    await expect.poll(() => editor.text).toContain("alpha!");
    await linked.save();
    expect(app.read("f.txt")).toContain("alpha!");
    expect([
      statSync(join(app.folder, "f.txt")).mode & 0o777,
      lstatSync(join(app.folder, "link")).isSymbolicLink(),
    ]).toEqual([0o750, true]);
  });
});

test("what cannot be edited is refused with the reason", async () => {
  const app = await startApp({ files: { "a.bin": "a\0b", "big.txt": "x".repeat(MAX_TEXT_BYTES + 1), "dir/f": "" } });
  const reasons = [];
  for (const path of ["a.bin", "big.txt", "absent", "dir", "../outside"]) {
    reasons.push((await openEditor(app, path)).client.state.refusal.reason);
    await expect(app.services.documents.readText(app.workspaceId, path)).rejects.toThrow(path);
  }
  expect(reasons).toEqual(["binary", "too_large", "missing", "error", "error"]);

  const editor = await openEditor(app, "dir/f");
  expect(() => editor.type("", "x".repeat(MAX_TEXT_BYTES + 1))).toThrow("larger than 10 MB");
  const socket = app.socket("/sockets/document", { workspaceId: app.workspaceId });
  await once(socket, "open");
  socket.send("not a frame");
  expect((await once(socket, "close")).map(String)).toEqual(["4000", "That is not a document message."]);
});

test("the server hears when a document opens, changes, is saved and closes", async () => {
  const app = await startApp({ files: { "f.txt": "a" } });
  const { documents } = app.services;
  const heard = [];
  documents.onLiveChange(({ kind, path }) => heard.push([kind, documents.liveText(app.workspaceId, path)]));
  const editor = await openEditor(app, "f.txt");
  editor.type("a", "b");
  await editor.save();
  editor.client.close();
  await expect
    .poll(() => heard)
    .toEqual([
      ["open", "a"],
      ["change", "ab"],
      ["save", "ab"],
      ["close", null],
    ]);
});

test("a file that is moved onto a deleted one never replaces its unsaved text", async () => {
  const app = await startApp({ files: { "old.txt": "one\ntwo\nthree\n", "new.txt": "one\ntwo\n" } });
  const { workspaceId } = app;
  const [old, fresh] = await Promise.all([openEditor(app, "old.txt"), openEditor(app, "new.txt")]);
  old.type("one", " typed");
  fresh.type("two", " saved");
  await Promise.all([old.client.flush(), fresh.client.flush()]);
  await app.services.workspaces.runner(workspaceId).files.remove("old.txt");
  const move = () => app.api.files.move.mutate({ workspaceId, from: "new.txt", to: "old.txt" });
  await expect(move()).rejects.toThrow('"old.txt" still has unsaved text');

  await fresh.save();
  await move();
  expect((await openEditor(app, "old.txt")).text).toBe("one typed\ntwo saved\n");
});

test("a conflict is settled by the first click, though the disk also gained lines above it", async () => {
  const app = await startApp({ files: { "a.txt": "one\ntwo\nthree\n" } });
  const editor = await openEditor(app, "a.txt");
  editor.type("three", " mine");
  await editor.until(({ status }) => status.dirty);
  let firstShown;
  const shown = editor.until(({ status }) => {
    firstShown = status.conflicts;
    return firstShown.length > 0;
  });
  app.write("next.txt", "zero\none\ntwo\nthree theirs\n");
  renameSync(join(app.folder, "next.txt"), join(app.folder, "a.txt"));
  await shown;
  await editor.resolve("theirs", firstShown);
  expect(editor.text).toBe("zero\none\ntwo\nthree theirs\n");
});
