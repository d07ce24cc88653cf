import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { version } from "@/package.json";
import { CLI, startServer } from "@/test/support/process";

function run(server, ...args) {
  return spawnSync(process.execPath, [CLI, ...args], {
    env: server.env,
    cwd: server.folder,
    encoding: "utf8",
    timeout: 30_000,
  });
}

test("each mistake at start gives one clear line", async () => {
  const server = await startServer({ postgres: false, files: { "a.txt": "" } });
  onTestFinished(server.dispose);
  const otherData = ["--data-dir", join(server.base, "other")];
  for (const [args, line] of [
    [["--port", String(server.port), ...otherData], `Port ${server.port} is already in use`],
    [["nowhere", ...otherData], `${server.folder}/nowhere does not exist`],
    [["a.txt", ...otherData], "is a file, not a folder"],
    [["--port", "0", "--data-dir", server.dataDir], "Another Wheelhouse is using"],
    [["--data-dir", "a.txt/data"], "Cannot create the data folder"],
    [["--port", "http"], "--port must be a number"],
    [["--base-url", "ide.test"], "--base-url must be an http or https address"],
    [["--prot", "1"], "Unknown option '--prot'"],
  ]) {
    const { status, stderr } = run(server, ...args);
    expect([status, stderr.trim().split("\n")]).toEqual([1, [expect.stringContaining(line)]]);
  }
  expect(run(server, "--version").stdout).toBe(`${version}\n`);
  expect(run(server, "--help").stdout).toContain("--data-dir");
  expect((await fetch(`${server.url}health`)).status).toBe(200);
});

test("the page may load from, and connect to, no other host", async () => {
  const server = await startServer();
  onTestFinished(server.dispose);
  const response = await server.fetch("/");
  const directives = response.headers.get("content-security-policy").split("; ");
  expect(directives).toContain("default-src 'self'");
  // Only the app preview's frame has another origin.
  expect(directives.filter((directive) => /https?:|wss?:|\*/.test(directive))).toEqual([
    "frame-src 'self' http: https:",
  ]);
  expect(await response.text()).not.toMatch(/(src|href)="(https?:)?\/\//);
});
