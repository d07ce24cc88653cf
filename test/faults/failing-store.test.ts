import { expect, onTestFinished, test, vi } from "vitest";
import { DocumentStore } from "@/server/documents/store";
import { agentEdit, openEditor } from "@/test/documents/editors";
import { startApp } from "@/test/support/app";

/** Two editors on a file with stored typing. */
async function start() {
  const app = await startApp({ files: { "f.txt": "one\n\ntwo\n\nthree\n" }, env: { WHEELHOUSE_LOG: "silent" } });
  const [editor, other] = [await openEditor(app, "f.txt"), await openEditor(app, "f.txt", "Other")];
  editor.type("one", " a");
  await expect.poll(() => other.text).toContain("one a");
  onTestFinished(mend);
  return { app, editor, other };
}

/** The store then fails until `mend` is called. */
function breakStore() {
  vi.spyOn(DocumentStore.prototype, "append").mockRejectedValue(new Error("disk is full"));
  return vi.spyOn(DocumentStore.prototype, "snapshot").mockRejectedValue(new Error("disk is full"));
}

function mend() {
  vi.restoreAllMocks();
}

test("typing that cannot be stored is neither passed on nor saved, and goes through by itself once it can", async () => {
  const { app, editor, other } = await start();
  breakStore();
  editor.type("one a", " b");
  await expect(editor.save()).rejects.toThrow("cannot store anything: disk is full");
  expect(app.read("f.txt")).not.toContain(" b");
  expect([editor.client.state.unsent, other.text.includes(" b")]).toEqual([true, false]);

  mend();
  await editor.until(({ unsent }) => !unsent);
  await expect.poll(() => other.text).toBe(editor.text);
});

test("a change on disk that could not be stored is there once after a restart", async () => {
  const { app, editor, other } = await start();
  const snapshots = breakStore();
  app.write("f.txt", "one\n\ntwo\n\nthree\nfour\n");
  await expect.poll(() => snapshots.mock.calls.length).toBeGreaterThan(0);
  editor.type("one a", " b");
  await expect(editor.save()).rejects.toThrow("disk is full");
  for (const each of [editor, other]) each.offline();
  await app.restart();
  mend();

  await Promise.all([editor.online(), other.online()]);
  await expect.poll(() => [editor.text, other.text]).toEqual(Array(2).fill("one a b\n\ntwo\n\nthree\nfour\n"));
});

test("a file with unsaved text still opens", async () => {
  const { app, editor, other } = await start();
  breakStore();
  for (const each of [editor, other]) each.offline();
  await app.restart();
  expect((await openEditor(app, "f.txt")).text).toContain("one a");
});

test.each([
  ["a save", ({ editor }) => editor.save(), "two"],
  ["an agent's edit", ({ app }) => agentEdit(app, "f.txt", "two", "2"), "2"],
])("%s that the store never heard the end of is no conflict with later typing", async (_name, write, middle) => {
  const { app, editor, other } = await start();
  const { files } = app.services.workspaces.runner(app.workspaceId);
  const reallyWrite = files.write;
  vi.spyOn(files, "write").mockImplementation(async (...args) => {
    editor.type("one a", " b");
    await editor.until(({ unsent }) => !unsent);
    breakStore();
    return reallyWrite(...args);
  });
  await write({ app, editor }).catch(() => {});
  expect(app.read("f.txt")).toBe(`one a\n\n${middle}\n\nthree\n`);
  for (const each of [editor, other]) each.offline();
  await app.restart();
  mend();

  await editor.online();
  expect([editor.text, editor.status.conflicts]).toEqual([`one a b\n\n${middle}\n\nthree\n`, []]);
});
