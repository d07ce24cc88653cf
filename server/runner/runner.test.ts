import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import pino from "pino";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { runnerContract } from "@/test/runner/contract";
import { isRunning } from "@/test/runner/pids";
import { createScratch, packageRoot } from "@/test/support/workspace";
import { createRunner } from ".";
import { userEnvironment } from "./environment";
import { PathIndex } from "./path-index";

const launch = ({ folder, dataDir, env }) =>
  createRunner({ root: folder, stateDir: dataDir, env, packageRoot, log: pino({ enabled: false }) });

function scratchFor(options?) {
  const scratch = createScratch(options);
  onTestFinished(scratch.remove);
  return scratch;
}

describe("in process", () => runnerContract(launch));

test("no process outlives a server that is killed with SIGKILL", async () => {
  const { folder, dataDir, env } = scratchFor();
  const args = ["--import", "tsx", "test/runner/crashing-server.ts", folder, dataDir];
  const server = spawn(process.execPath, args, { cwd: packageRoot, env, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void server.kill("SIGKILL"));
  const pids = JSON.parse((await once(createInterface(server.stdout), "line"))[0]);
  expect(pids.filter(isRunning)).toHaveLength(5);
  server.kill("SIGKILL");
  await expect.poll(() => pids.filter(isRunning), { interval: 200 }).toEqual([]);
});

test("what npm start adds to the environment is taken out again", () => {
  const manifest = { scripts: { start: "node -p 'JSON.stringify(process.env)'" } };
  const { folder, env } = scratchFor({ files: { "package.json": JSON.stringify(manifest) } });
  const own = { ...env, NPM_CONFIG_UPDATE_NOTIFIER: "false" };
  const started = JSON.parse(execFileSync("npm", ["start", "--silent"], { cwd: folder, env: own, encoding: "utf8" }));
  const cleaned = userEnvironment(started, folder);
  expect(started.PATH).toContain("node_modules");
  expect(cleaned.PATH).toBe(env.PATH);
  expect(
    Object.keys(cleaned).filter(
      (name) => !(name in own) && !/^(PWD|SHLVL|_.*|npm_config_(registry|cafile|.*proxy))$/.test(name),
    ),
  ).toEqual([]);
});

test("ignored folders and a busy log in one cost no watchers and no reports", async () => {
  const scratch = scratchFor({ files: { ".gitignore": "out/", "src/a.ts": "" } });
  for (let index = 0; index < 5000; index++) fs.mkdirSync(join(scratch.folder, `out/${index}`), { recursive: true });
  const watch = vi.spyOn(fs, "watch");
  const runner = launch(scratch);
  const reported = new Set();
  for (const folder of ["", "src", "src"]) runner.watch(folder, (names) => reported.add(String(names)));
  const logging = setInterval(() => fs.appendFileSync(join(scratch.folder, "out/7/log"), "line\n"), 1);
  onTestFinished(async () => {
    clearInterval(logging);
    watch.mockRestore();
    await runner.close();
  });
  await expect.poll(() => scratch.read("out/7/log").length).toBeGreaterThan(500);
  scratch.write("src/a.ts", "changed");
  await expect.poll(() => [...reported]).toEqual(["a.ts"]);
  expect(watch).toHaveBeenCalledTimes(2);
});

test("a large path index answers from memory, and waits for a new list only when it has no answer", async () => {
  const files = Array.from({ length: 20_000 }, (_, index) => `pkg${index % 50}/module-${index}.ts`);
  const listFiles = vi.fn(async () => [...files]);
  const index = new PathIndex(listFiles);
  onTestFinished(() => index.close());
  const best = async (query) => (await index.find(query, { limit: 1 }))[0]?.path;
  expect(await best("module-19999")).toBe("pkg49/module-19999.ts");
  expect(await best("pkg7/mod1257")).toBe("pkg7/module-1257.ts");
  files.push("zebra.ts");
  index.markStale();
  expect(await best("zebra")).toBe("zebra.ts");
  listFiles.mockReturnValue(new Promise(() => {}));
  index.markStale();
  expect(await best("zebra")).toBe("zebra.ts");
});

test.runIf(fs.existsSync("/dev/shm"))("the trash works across file systems, and forgets after 30 days", async () => {
  const scratch = scratchFor({ files: { "dir/a": "a" } });
  fs.symlinkSync("a", join(scratch.folder, "dir/link"));
  const dataDir = fs.mkdtempSync("/dev/shm/wheelhouse-");
  onTestFinished(() => {
    vi.useRealTimers();
    fs.rmSync(dataDir, { recursive: true });
  });
  const { trash } = launch({ ...scratch, dataDir });
  await trash.restore((await trash.put("dir")).id);
  expect([scratch.read("dir/a"), fs.readlinkSync(join(scratch.folder, "dir/link"))]).toEqual(["a", "a"]);
  const { deletedAt } = await trash.put("dir");
  const day = 24 * 60 * 60 * 1000;
  vi.setSystemTime(deletedAt + 29 * day);
  expect(await trash.list()).toHaveLength(1);
  vi.setSystemTime(deletedAt + 31 * day);
  expect(await trash.list()).toEqual([]);
  expect(fs.readdirSync(join(dataDir, "trash"))).toEqual([]);
});
