import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startRig } from "@/test/review/rig";
import { foldersToDrop } from "./budget";

const storedKib = (rig) =>
  Number.parseInt(
    rig.shell(`du -sk --apparent-size '${join(rig.app.dataDir, "state", rig.app.workspaceId, "checkpoints")}'`),
    10,
  );

test("a file that was not captured never reads as absent, and the turn says so", async () => {
  const rig = await startRig({
    limits: { fileBytes: 1024 * 1024 },
    files: { ".gitignore": "build/\n.env\n", "build/out.js": "out", ".env": "A=1", "grows.txt": "small" },
  });
  rig.shell("truncate -s 2M shrinks.bin; truncate -s 1G still.bin");
  expect((await rig.turn(() => {})).changes.gap).toBeNull();

  const turn = await rig.turn(
    () =>
      rig.shell(`echo '.env\n!.wheelhouse-uploads-1a2b' > .gitignore; echo B=2 >> .env; echo x > shrinks.bin; truncate -s 2M grows.txt
        mkdir .wheelhouse-uploads-1a2b node_modules; echo x > .wheelhouse-uploads-1a2b/copy.png; echo x > node_modules/x`),
    [".gitignore", ".env"],
  );
  expect(turn.changes.gap).toBe(
    "Undo does not cover grows.txt, shrinks.bin, still.bin (over 1 MB); .env, build/out.js (ignored).",
  );
  expect(await rig.preview(turn)).toEqual({ ".gitignore": "restore clean" });
  await rig.checkpoints.undo([turn], ["build/out.js", "shrinks.bin", "grows.txt"]);
  expect(
    ["build/out.js", "shrinks.bin", "grows.txt", ".wheelhouse-uploads-1a2b/copy.png"].filter(rig.exists),
  ).toHaveLength(4);
});

test("names the ignored files that a command changed or removed", async () => {
  const files = {
    ".gitignore": ".env*\nbuild/\ncache/\n",
    ".env": "A=1",
    ".env.same": "",
    "build/a": "",
    "cache/a": "",
  };
  const rig = await startRig({ files });
  const { changes } = await rig.turn(() => rig.shell("echo B=2 > .env; rm -r build; touch cache/b"));
  expect(changes.gap).toBe("Undo does not cover .env, build/ (ignored).");
});

test("a save or an upload that is under way as a turn begins leaves no gap", async () => {
  const rig = await startRig({ files: { "src/.wheelhouse-1a2b.tmp": "half" } });
  const { changes } = await rig.turn(() => rig.shell("rm src/.wheelhouse-1a2b.tmp"));
  expect(changes.gap).toBeNull();
});

test("leaves out the folder that does not fit, and covers the rest", async () => {
  const rig = await startRig({ limits: { files: 50 }, files: { "src/a.ts": "a\n" } });
  rig.shell("mkdir -p src/generated; cd src/generated; seq 100 | xargs touch");
  const turn = await rig.turn(() =>
    rig.shell("echo b >> src/a.ts; echo c > src/c.ts; cd src/generated; seq 5 100 | xargs rm"),
  );
  expect(turn.changes.gap).toBe("Undo does not cover src/generated/ (too much to capture).");
  expect(await rig.preview(turn)).toEqual({ "src/a.ts": "restore clean", "src/c.ts": "delete clean" });
});

test("skips its own data folder, and names a file whose name is not UTF-8", async () => {
  const rig = await startRig();
  const { id: workspaceId } = await rig.app.services.workspaces.add({ root: rig.app.base });
  const turn = { workspaceId, sessionId: "session", turnId: "outer" };
  await rig.checkpoints.begin(turn, new AbortController().signal);
  rig.shell("echo a > a.txt; touch \"$(printf 'caf\\351')\"");
  expect(await rig.end(turn)).toMatchObject({
    files: [{ path: "project/a.txt" }],
    gap: "Undo does not cover project/caf\uFFFD (unreadable).",
  });
});

test("drops the smallest folder that is enough, else the heaviest ones", () => {
  const files = (weights) => Object.entries<number>(weights).map(([path, weight]) => ({ path, weight }));
  expect(foldersToDrop(files({ "a/x": 1, "a/b/c/x": 9, "d/x": 2 }), 5)).toEqual(["a/b/c/"]);
  expect(foldersToDrop(files({ "a/x": 4, "b/x": 3, "c/x": 1 }), 6)).toEqual(["a/", "b/"]);
  expect(foldersToDrop(files({ x: 9, "a/x": 1 }), 5)).toEqual([""]);
  expect(foldersToDrop(files({ "a/x": 9 }), 0)).toEqual([]);
});

test("a turn that is stopped before its capture ends says that it has no checkpoint", async () => {
  const rig = await startRig({ files: { "a.txt": "a" } });
  const turn = { workspaceId: rig.app.workspaceId, sessionId: "session", turnId: "stopped" };
  await rig.checkpoints.begin(turn, AbortSignal.abort());
  expect((await rig.end(turn)).gap).toContain("has no checkpoint");
  expect(await rig.checkpoints.previewUndo([turn])).toEqual({
    files: [],
    warnings: [expect.stringContaining("no checkpoint")],
  });
  expect((await rig.turn(() => rig.app.write("a.txt", "b"))).changes.total).toBe(1);
});

test("recovers from the lock that a killed server left", async () => {
  const rig = await startRig({ files: { "a.txt": "a" } });
  await rig.turn(() => {});
  await rig.restart();
  rig.shell(`touch '${join(rig.app.dataDir, "state", rig.app.workspaceId, "checkpoints/index.lock")}'`);
  expect((await rig.turn(() => rig.app.write("a.txt", "b"))).changes).toMatchObject({ total: 1, gap: null });
});

test("storage is bounded: the oldest turns expire and say so, and a deleted session frees its share", async () => {
  const rig = await startRig({ limits: { historyBytes: 700_000 } });
  const turns = [];
  for (let n = 0; n < 6; n++) turns.push(await rig.turn(() => rig.app.write("data.bin", randomBytes(200_000))));
  const running = await rig.begin("other");
  await rig.checkpoints.tidy(rig.app.workspaceId);
  expect(await rig.end(running)).toEqual({ files: [], total: 0, gap: null });
  expect(storedKib(rig)).toBeLessThan(700);
  expect((await rig.checkpoints.previewUndo(turns)).warnings).toEqual([
    expect.stringContaining("dropped to save space"),
  ]);
  const last = rig.app.readBytes("data.bin");
  await rig.checkpoints.undo(turns.slice(-2), []);
  expect(rig.app.readBytes("data.bin").equals(last)).toBe(false);
  for (const turn of turns.slice(-2)) await rig.checkpoints.redo(turn);
  expect(rig.app.readBytes("data.bin").equals(last)).toBe(true);

  await rig.checkpoints.forgetSession(rig.app.workspaceId, "session");
  await rig.checkpoints.tidy(rig.app.workspaceId);
  expect(storedKib(rig)).toBeLessThan(300);
});
