import { readFileSync, renameSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { hostPid, isRunning } from "@/test/runner/pids";
import { canSandbox, launchSandboxed, sandboxProcesses } from "@/test/runner/sandboxed";
import { createScratch } from "@/test/support/workspace";
import { contains } from "../confinement";
import { planMounts } from "./mounts";

async function open(idleMs?: number) {
  const scratch = createScratch({ files: { "a.txt": "a" } });
  const runner = await launchSandboxed(scratch, idleMs);
  onTestFinished(() => runner.close().then(scratch.remove));
  return { ...scratch, runner };
}

describe.runIf(canSandbox)("a sandboxed runner", () => {
  test("starts on demand, stays for a process left in the background, and then holds no process", async () => {
    const { runner, folder } = await open(20);
    expect(sandboxProcesses(process.pid)).toHaveLength(0);
    const { stdout } = await runner.exec({ command: "sh", args: ["-c", "setsid sleep 600 >&- 2>&- & echo $!"] });
    const [daemon, all] = [hostPid(Number(stdout), folder), sandboxProcesses(process.pid)];
    // Each look for other processes is read by the runner, so this waits for several of them.
    const bytesRead = () => Number(/rchar: (\d+)/.exec(readFileSync(`/proc/${all.runner}/io`, "utf8"))[1]);
    for (let look = 0; look < 5; look++) await expect.poll(bytesRead, { interval: 40 }).toBeGreaterThan(bytesRead());
    process.kill(daemon);
    await expect.poll(() => all.filter(isRunning)).toEqual([]);
    expect(await runner.files.read("a.txt")).toEqual(Buffer.from("a"));
  });

  test("when it dies, calls fail clearly, and the next one has the watches and follows no planted link", async () => {
    const { runner, write, folder, dataDir } = await open();
    const reports = [];
    const unwatch = runner.watch("", (names) => reports.push(names));
    const running = runner.exec({ command: "sleep", args: ["600"] }).catch((error) => error);
    const [cat, pty] = [await runner.spawn({ command: "cat", args: [] }), await runner.pty({ cols: 80, rows: 24 })];
    const first = sandboxProcesses(process.pid);
    process.kill(first.runner, "SIGKILL");
    expect(await running).toMatchObject({ code: "unavailable", message: expect.stringContaining("sandbox stopped") });
    expect([(await cat.exited).signal, (await pty.exited).signal]).toEqual(["SIGKILL", "SIGKILL"]);
    await expect.poll(() => reports).toEqual([null]);
    expect(first.filter(isRunning)).toEqual([]);
    await runner.files.stat("");
    write("b.txt", "b");
    await expect.poll(() => reports.flat()).toContain("b.txt");

    unwatch();
    await runner.restart();
    renameSync(folder, `${folder}-moved`);
    symlinkSync(dataDir, folder);
    await expect(runner.files.list("")).rejects.toThrow("replaced by a symbolic link");
  });

  test("output that nobody reads holds back its own program only, and many cancels break nothing", async () => {
    const { runner } = await open();
    const flood = await runner.spawn({ command: "yes", args: [] });
    const pty = await runner.pty({ command: "yes", cols: 80, rows: 24 });
    let shown = 0;
    pty.onData((text) => {
      shown += text.length;
    });
    await expect.poll(() => shown).toBeGreaterThan(500_000);
    const stops = Array.from({ length: 1200 }, () => runner.watch("", () => {}));
    expect(await runner.files.read("a.txt")).toEqual(Buffer.from("a"));
    for (const stop of stops) stop();
    const unread = sandboxProcesses(process.pid).filter((pid) => readFileSync(`/proc/${pid}/comm`, "utf8") === "yes\n");
    const written = unread.map((pid) => Number(/wchar: (\d+)/.exec(readFileSync(`/proc/${pid}/io`, "utf8"))[1]));
    expect(written).toHaveLength(2);
    expect(written[0]).toBeLessThan(4 * 2 ** 20);
    pty.write("\x03");
    await flood.kill();
    expect([(await pty.exited).signal, (await flood.exited).signal]).toEqual(["SIGINT", "SIGTERM"]);
  });
});

test("every path gets the innermost rule that covers it, and nothing above a protected one can be moved", () => {
  const path = fc
    .array(fc.constantFrom("a", "b"), { minLength: 1, maxLength: 4 })
    .map((parts) => `/${parts.join("/")}`);
  const kind = fc.constantFrom("writable", "readable", "hidden");
  const rules = fc.uniqueArray(fc.record({ path, kind }), { selector: (rule) => rule.path, maxLength: 8 });
  const property = fc.property(rules, path, (rules, probe) => {
    const of = (wanted) => rules.filter(({ kind }) => kind === wanted).map(({ path }) => path);
    const mounts = planMounts({ writable: of("writable"), readable: of("readable"), hidden: of("hidden") });
    const ruling = (list, at) => list.findLast(({ path }) => contains(path, at))?.kind ?? "hidden";
    const innermostLast = rules.toSorted((a, b) => a.path.length - b.path.length);
    expect(ruling(mounts, probe)).toBe(ruling(innermostLast, probe));
    if (ruling(mounts, probe) === "writable" && mounts.some(({ path }) => contains(probe, path))) {
      expect(mounts.map(({ path }) => path)).toContain(probe);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
