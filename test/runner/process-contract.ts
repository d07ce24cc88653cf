import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import type { Open } from "./contract";
import { FAMILY, hostPid, isRunning, readPids } from "./pids";

export function processContract(open: Open) {
  describe("processes", () => {
    test("exec returns output and status, and explains a command that cannot start", async () => {
      const { runner } = await open({ files: { "sub/x": "" } });
      const script = 'cat; printf %s "$1 $A [$HOME] $(basename "$PWD")"; echo oops >&2; exit 3';
      const env = { A: "set", HOME: null };
      expect(
        await runner.exec({ command: "sh", args: ["-c", script, "sh", "$(no) *"], cwd: "sub", stdin: "界 ", env }),
      ).toEqual({
        code: 3,
        signal: null,
        stdout: Buffer.from("界 $(no) * set [] sub"),
        stderr: "oops\n",
      });
      await expect(runner.exec({ command: "no-such-program", args: [] })).rejects.toThrow(
        '"no-such-program" was not found',
      );
      await expect(runner.spawn({ command: "./sub/x", args: [] })).rejects.toThrow("not executable");
      await expect(runner.spawn({ command: "sh", args: [], cwd: "none" })).rejects.toThrow('"none" does not exist');
    });

    test("an aborted exec ends its process", async () => {
      const { runner, read } = await open();
      const stop = new AbortController();
      const running = runner.exec({ command: "sh", args: ["-c", "echo $$ > pid; sleep 600"], signal: stop.signal });
      await expect.poll(() => read("pid")).toMatch(/\d\n/);
      const pid = hostPid(read("pid"), runner.root);
      stop.abort();
      await expect(running).rejects.toThrow("aborted");
      expect(isRunning(pid)).toBe(false);
    });

    test("spawn streams both ways, and keeps output that is read after the exit", async () => {
      const { runner } = await open();
      const cat = await runner.spawn({ command: "cat", args: [] });
      const large = "0123456789".repeat(500_000);
      const [echoed] = await Promise.all([text(cat.stdout), new Blob([large]).stream().pipeTo(cat.stdin)]);
      expect(echoed === large).toBe(true);
      const echo = await runner.spawn({ command: "echo", args: ["late"] });
      expect(await echo.exited).toEqual({ code: 0, signal: null });
      expect(await text(echo.stdout)).toBe("late\n");
    });

    test("large transfers in both directions at once do not block each other", async () => {
      const large = Buffer.alloc(2_000_000);
      const { runner } = await open({ files: { large } });
      const sizes = [1, 2, 3, 4].flatMap(() => [
        runner.files.read("large").then(({ length }) => length),
        runner.exec({ command: "wc", args: ["-c"], stdin: large }).then(({ stdout }) => Number(stdout)),
      ]);
      expect(new Set(await Promise.all(sizes))).toEqual(new Set([large.length]));
    });

    test("killing a process, or closing the runner, ends all of its descendants and no others", async () => {
      const { runner } = await open();
      const [first, second] = await Promise.all(
        [1, 2].map(() => runner.spawn({ command: "node", args: ["-e", FAMILY] })),
      );
      const pidsOf = async ({ stdout }) => (await readPids(stdout)).map((pid) => hostPid(pid, runner.root));
      const [firstPids, secondPids] = [await pidsOf(first), await pidsOf(second)];
      await first.kill();
      expect(firstPids.filter(isRunning)).toEqual([]);
      expect(secondPids.filter(isRunning)).toHaveLength(3);
      process.kill(secondPids[0], "SIGKILL");
      await second.exited;
      await runner.close();
      expect(secondPids.filter(isRunning)).toEqual([]);
      await expect(runner.spawn({ command: "true", args: [] })).rejects.toThrow("closed");
    });

    test("the server's settings and keys reach no process or terminal", async () => {
      const own = {
        NODE_ENV: "production",
        PORT: "1234",
        WHEELHOUSE_ANYTHING: "x",
        ANTHROPIC_API_KEY: "k",
        CUSTOM_API_BASE_URL: "u",
      };
      const { runner } = await open({
        env: { ...own, USERS_OWN: "kept", WHEELHOUSE_SANDBOX_ENV: "USERS_OWN,ANTHROPIC_API_KEY" },
      });
      let shown = "";
      const pty = await runner.pty({ command: "env", cols: 200, rows: 50 });
      pty.onData((data) => {
        shown += data;
      });
      await pty.exited;
      for (const output of [shown, (await runner.exec({ command: "env", args: [] })).stdout.toString()]) {
        expect(output).toContain("USERS_OWN=kept");
        expect(output).not.toMatch(/^(NODE_ENV|PORT|WHEELHOUSE_|ANTHROPIC_|CUSTOM_)/m);
      }
    });

    test("a pty has a size, job control and a current folder, and its jobs end with it", async () => {
      const { runner, read } = await open({ files: { "sub/x": "" } });
      let shown = "";
      const pty = await runner.pty({ cols: 80, rows: 24 });
      pty.onData((data) => {
        shown += data;
      });
      pty.resize({ cols: 101, rows: 31 });
      pty.write("stty size; sleep 600 & echo $! > pid; cd sub; cat\r");
      await expect.poll(() => pty.foreground()).toBe("cat");
      await expect.poll(() => shown).toContain("31 101");
      pty.write("\x03");
      await expect.poll(() => pty.foreground()).toBe("bash");
      if (process.platform === "linux") expect(await pty.folder()).toBe(`${runner.root}/sub`);
      const pid = hostPid(read("pid"), runner.root);
      await pty.kill();
      await expect.poll(() => isRunning(pid)).toBe(false);
    });

    test("a server started in the workspace is listed, and reached in both directions", async () => {
      const { runner } = await open();
      const echo =
        'const s = net.createServer((c) => c.pipe(c)).listen(0, "127.0.0.1", () => console.log(s.address().port))';
      const server = await runner.spawn({ command: "node", args: ["-e", echo] });
      const port = Number(Buffer.from((await server.stdout.getReader().read()).value));
      if (process.platform === "linux") expect(await runner.listeningPorts()).toEqual([{ port, program: "node" }]);
      const large = "0123456789".repeat(200_000);
      expect((await text((await runner.connect(port)).end(large))) === large).toBe(true);
      await server.kill();
      await expect(runner.connect(port)).rejects.toThrow(`Nothing answers on port ${port}`);
    });

    test("a paused pty loses none of the output of a program that ends meanwhile", async () => {
      const { runner } = await open();
      let shown = "";
      const pty = await runner.pty({ command: "sh", args: ["-c", "read x; seq 500"], cols: 80, rows: 24 });
      pty.onData((data) => {
        shown += data;
      });
      pty.pause();
      pty.write("\r");
      expect(await pty.exited).toEqual({ code: 0, signal: null });
      expect(shown).toMatch(/499\r\n500\r\n$/);
    });
  });
}
