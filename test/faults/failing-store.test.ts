import { expect, onTestFinished, test, vi } from "vitest";
import { DocumentStore } from "@/server/documents/store";
import { openEditor } from "@/test/documents/editors";
import { startApp } from "@/test/support/app";

/** Two editors on a file with stored typing, whose store then fails until `mend` is called. */
async function startFailing() {
  const app = await startApp({ files: { "f.txt": "one\n\ntwo\n\nthree\n" }, env: { WHEELHOUSE_LOG: "silent" } });
  const [editor, other] = [await openEditor(app, "f.txt"), await openEditor(app, "f.txt", "Other")];
  editor.type("one", " a");
  await expect.poll(() => other.text).toContain("one a");
  const writes = (["append", "snapshot"] as const).map((name) =>
    vi.spyOn(DocumentStore.prototype, name).mockRejectedValue(new Error("disk is full")),
  );
  const mend = () => {
    for (const write of writes) write.mockRestore();
  };
  onTestFinished(mend);
  return { app, editor, other, mend, snapshots: writes[1] };
}

test("typing that cannot be stored is neither passed on nor saved, and goes through by itself once it can", async () => {
  const { app, editor, other, mend } = await startFailing();
  editor.type("one a", " b");
  await expect(editor.save()).rejects.toThrow("cannot store anything: disk is full");
  expect(app.read("f.txt")).not.toContain(" b");
  expect([editor.client.state.unsent, other.text.includes(" b")]).toEqual([true, false]);

  mend();
  await editor.until(({ unsent }) => !unsent);
  await expect.poll(() => other.text).toBe(editor.text);
});

test("a change on disk that could not be stored is there once after a restart", async () => {
  const { app, editor, other, mend, snapshots } = await startFailing();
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
  const { app, editor, other } = await startFailing();
  for (const each of [editor, other]) each.offline();
  await app.restart();
  expect((await openEditor(app, "f.txt")).text).toContain("one a");
});
