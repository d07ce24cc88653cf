import fc from "fast-check";
import { expect, test } from "vitest";
import { lines, startRig } from "@/test/review/rig";
import { hunksBetween, withoutHunk } from "./text";

test("keeps and reverts by hunk, with a person's edits on both sides of the diff", async () => {
  const original = Buffer.from(`caf\xe9\n${lines(12)}`.replaceAll("\n", "\r\n"), "latin1");
  const rig = await startRig({ files: { "报告.txt": original, "b.bin": Uint8Array.of(0) } });
  const { app } = rig;
  const sed = (from: string, to: string) => rig.shell(`LC_ALL=C sed -i 's/${from}\r/${to}\r/' 报告.txt`);
  const first = await rig.turn(() => [
    sed("line 2", "agent 2"),
    sed("line 6", "agent 6"),
    app.write("new.txt", "new\n"),
  ]);
  sed("line 8", "person 8");
  const second = await rig.turn(() => [sed("line 11", "agent 11"), app.write("b.bin", Uint8Array.of(0, 1))]);
  const scope = { workspaceId: app.workspaceId, sessionId: "session" };
  const states = async (within = scope) =>
    (await rig.checkpoints.review.list(within)).files.map(
      (f) => `${f.path} ${f.change} +${f.added} -${f.removed} ${f.state}`,
    );
  const diff = async (path = "报告.txt") => (await rig.checkpoints.review.diff(scope, path))!;
  expect(await states()).toEqual([
    "b.bin modify +0 -0 open",
    "new.txt create +1 -0 open",
    "报告.txt modify +3 -3 open",
  ]);
  expect(await states(first)).toEqual(["new.txt create +1 -0 open", "报告.txt modify +2 -2 open"]);
  expect(await diff("b.bin")).toMatchObject({ text: { kind: "binary" }, hunks: [] });

  const shown = await diff();
  expect(shown.text).toMatchObject({ original: expect.stringContaining("line 6\nline 7\nperson 8") });
  const target = (index: number) => [{ path: shown.path, revision: shown.revision, hunkId: shown.hunks[index].id }];
  await rig.checkpoints.review.keep(scope, target(0), true);
  await rig.checkpoints.review.revert(scope, target(1));
  expect(app.read("报告.txt").match(/(agent|person) \d+/g)).toEqual(["agent 2", "person 8", "agent 11"]);
  await expect(rig.checkpoints.review.revert(scope, target(2))).rejects.toThrow("报告.txt changed after it was shown");

  await rig.restart();
  const { review } = rig.checkpoints;
  expect((await diff()).hunks.map(({ kept }) => kept)).toEqual([true, false]);
  await review.keep(scope, [await diff(), await diff("b.bin")], true);
  const revert = await review.revert(scope, [await diff("new.txt")]);
  expect(await states()).toEqual([
    "b.bin modify +0 -0 kept",
    "new.txt create +0 -0 reverted",
    "报告.txt modify +2 -2 kept",
  ]);
  expect(rig.exists("new.txt")).toBe(false);
  await review.restore(app.workspaceId, revert);
  expect(app.read("new.txt")).toBe("new\n");

  await rig.checkpoints.undo([first, second], []);
  expect(app.readBytes("报告.txt").toString("latin1")).toBe(original.toString("latin1").replace("line 8", "person 8"));
  expect(await states()).toEqual([]);
});

test("reverting every hunk, in any order, gives back the exact bytes", () => {
  const text = fc
    .array(fc.constantFrom("a", "b", "界", "\n", "\n", "\r\n"), { maxLength: 40 })
    .map((parts) => parts.join(""));
  const encodings = fc.constantFrom(
    (value: string) => Buffer.from(value),
    (value: string) => Buffer.from(`\ufeff${value}`, "utf16le"),
    (value: string) => Buffer.from(`\ufeff${value}`, "utf16le").swap16(),
  );
  const property = fc.property(text, text, encodings, fc.nat(), (one, other, encode, pick) => {
    const before = encode(one);
    let after: Uint8Array = encode(other);
    for (let hunks = hunksBetween(before, after); hunks.length > 0; hunks = hunksBetween(before, after)) {
      expect(new Set(hunks.map(({ id }) => id)).size).toBe(hunks.length);
      after = withoutHunk(before, after, hunks[pick % hunks.length]);
    }
    expect(Buffer.from(after)).toEqual(before);
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});
