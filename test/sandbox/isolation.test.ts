import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { isRunning } from "@/test/runner/pids";
import { canSandbox, sandboxProcesses } from "@/test/runner/sandboxed";
import { foundTeam, postJson } from "@/test/support/people";
import { startServer } from "@/test/support/process";
import { startTeam } from "@/test/support/team";
import { openShell, startLaidOut } from "./team";

const KEY = "dummy-provider-key";
const DEV_SERVER = `http.createServer((_, r) => r.end("app")).listen(0, "127.0.0.1", function () { console.log(this.address().port) })`;

async function startLocalServer() {
  const server = createServer((_, response) => response.end("reached"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

describe.runIf(canSandbox)("in team mode", () => {
  test("a terminal cannot read the database, a second workspace or the provider key", async () => {
    const [closed, shared] = [await startLocalServer(), await startLocalServer()];
    const env = { ANTHROPIC_API_KEY: KEY, DEPLOY_SECRET: KEY, WHEELHOUSE_SANDBOX_PORTS: String(shared) };
    const team = await startTeam({ files: { "own.txt": "own" }, env });
    const { services, dataDir, base, home } = team;
    const second = join(base, "second");
    mkdirSync(second);
    for (const folder of [second, home]) writeFileSync(join(folder, "private.txt"), KEY);
    const other = services.workspaces.runner((await team.admin.api.workspaces.open.mutate({ path: second })).id);
    const dev = await other.spawn({ command: "node", args: ["-e", DEV_SERVER] });
    const devPort = Number(Buffer.from((await dev.stdout.getReader().read()).value));
    expect(await (await other.fetch(`http://localhost:${devPort}/`)).text()).toBe("app");

    const type = await openShell(services, team.workspaceId);
    expect(await type("cat own.txt")).toBe("own");
    const files = ["wheelhouse.db", "server.lock"].map((name) => join(dataDir, name));
    for (const file of [...files, join(second, "private.txt"), join(home, "private.txt")]) {
      expect(existsSync(file)).toBe(true);
      expect(await type(`cat ${file}`)).toContain("No such file");
      expect(await type(`ln -sf ${file} link; cat link`)).toContain("No such file");
    }
    expect(await type(`echo $(ls ${dataDir} ${dataDir}/state)`)).toBe(
      `${dataDir}: agents skills state ${dataDir}/state: ${team.workspaceId}`,
    );
    expect(await type(`touch ${dataDir}/agents/x ${dataDir}/skills/x /usr/x 2>&1 | grep -c Read-only`)).toBe("3");
    const variables = await type("cat /proc/[0-9]*/environ | tr '\\0' '\\n'");
    expect(variables).toContain("HOME=/sandbox/home");
    expect(variables).not.toMatch(/dummy-provider-key|test-token/);
    expect(await type("echo $(cat /proc/[0-9]*/comm | sort -u | grep -vx 'cat\\|sort\\|grep')")).toBe(
      "bash bwrap sh wheelhouse-runn",
    );
    // A folder left open would lead out of the sandbox.
    expect(await type("for fd in /proc/[0-9]*/fd/*; do [ -d $fd ] && echo $fd; done")).toBe("");

    const get = (port) => type(`curl -sm5 -o /dev/null -w '%{http_code}' http://127.0.0.1:${port}/api/me`);
    expect([await get(devPort), await get(closed)]).toEqual(["000", "000"]);
    expect([await get(shared), await get(services.config.port)]).toEqual(["200", "401"]);
    await expect(
      team.admin.api.hostedAgents.signIn.mutate({ workspaceId: team.workspaceId, id: "codex" }),
    ).rejects.toThrow("could read a subscription's sign-in");
  });

  test("the data folder, the server's home and another workspace stay hidden inside a workspace", async () => {
    const app = await startLaidOut(
      ({ folder, env }) => ({ dataDir: join(folder, "var/data"), env: { ...env, HOME: join(folder, "me") } }),
      { files: { "me/private": "x", "libs/inner/private": "inner" } },
    );
    const { workspaces } = app.services;
    const outer = workspaces.runner(workspaces.home.id);
    expect(await outer.listFiles()).toEqual(["libs/inner/private"]);
    const inner = workspaces.runner((await workspaces.add({ root: app.inside("libs/inner") })).id);
    expect(await outer.listFiles()).toEqual([]);
    const type = await openShell(app.services, workspaces.home.id);
    expect(await type("mv var v; mv libs l; mv me m; rm -rf var libs me; touch libs/inner/x; ls")).toMatch(/busy/);
    expect(existsSync(app.inside("var/data/wheelhouse.db"))).toBe(true);
    expect([app.read("me/private"), await inner.listFiles()]).toEqual(["x", ["private"]]);
    for (const root of [app.inside("var/data"), app.inside("me"), app.base, "/"]) {
      await expect(workspaces.add({ root })).rejects.toThrow("cannot be a workspace of a team");
    }
  });

  test("a sandbox cannot lift its closed routes, or choose the address that the server sees", async () => {
    const ranges = {
      WHEELHOUSE_SANDBOX_BLOCK: "192.0.2.0/24",
      WHEELHOUSE_SANDBOX_ALLOW: "192.168.0.0/17, 100.64.0.0/10",
    };
    const team = await startTeam({ env: { WHEELHOUSE_PROXIES: "127.0.0.1", ...ranges } });
    const runner = team.services.workspaces.runner(team.workspaceId);
    const run = (command, ...args) => runner.exec({ command, args });

    // Only the sandbox's own routing table is read: nothing is sent to these ranges.
    expect((await run("ip", "route", "flush", "type", "prohibit")).stderr).toContain("not permitted");
    const routes = String((await run("ip", "route")).stdout);
    for (const range of ["169.254.0.0/16", "100.100.100.200", "172.16.0.0/12", "192.168.128.0/17", "192.0.2.0/24"])
      expect(routes).toContain(`prohibit ${range}`);
    expect(routes).toContain("default via");
    expect(routes).not.toMatch(/192\.168\.0\.0|100\.64\.0\.0/);

    const attempt = { email: "nobody@example.test", password: "a wrong password" };
    await postJson(team.url, "/sign-in", attempt, { "x-forwarded-for": "192.0.2.1" });
    const address = new URL("sign-in", team.url).href;
    await run("curl", "-s", "-H", "X-Forwarded-For: 192.0.2.2", "-d", JSON.stringify(attempt), address);
    const { entries } = await team.admin.api.audit.page.query({ query: attempt.email });
    expect(entries.map((entry) => entry.address).sort()).toEqual(["192.0.2.1", "sandbox"]);

    const badRange = startLaidOut(({ env }) => ({ env: { ...env, WHEELHOUSE_SANDBOX_BLOCK: "lan" } }));
    await expect(badRange).rejects.toThrow('"lan" is not an IPv4 address');
  });

  test("the server refuses to start without a sandbox, and says how to get one", async () => {
    const without = startLaidOut(({ env, base }) => ({ env: { ...env, PATH: join(base, "bin") } }));
    await expect(without).rejects.toThrow(/none is available.*apt install bubblewrap slirp4netns/s);
    const badPort = startLaidOut(({ env }) => ({ env: { ...env, WHEELHOUSE_SANDBOX_PORTS: "web" } }));
    await expect(badPort).rejects.toThrow('"web" is not a port');
  });

  test("the built server's sandboxes end when it is killed", async () => {
    const server = await startServer({ args: ["--team"] });
    onTestFinished(server.dispose);
    const { admin, disconnectAll } = await foundTeam(server.url);
    onTestFinished(disconnectAll);
    const args = ["-c", "setsid sleep 600 & echo up > up; wait"];
    await admin.api.terminals.create.mutate({ workspaceId: admin.workspaceId, command: "sh", args });
    await expect.poll(() => readFileSync(join(server.folder, "up"), "utf8")).toBe("up\n");
    const pids = sandboxProcesses(server.pid());
    expect(pids.length).toBeGreaterThan(5);
    await server.kill();
    await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  });
});
