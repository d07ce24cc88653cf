import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { modeSchema } from "@/lib/session/inputs";
import type { Action } from "@/server/policy/types";
import { startApp } from "../support/app";
import { guardedProject } from "./project";

const edit = (path: string): Action => ({ type: "edit", paths: [path] });
const read = (path: string): Action => ({ type: "read", paths: [path] });

test("files, addresses and tools are judged by mode", async () => {
  const { app, decide } = await guardedProject();
  expect(modeSchema.options).toEqual(["ask", "accept_edits", "plan", "autonomous"]);
  const table: [Action, string][] = [
    [read("src/a.ts"), "allow allow allow allow"],
    [read(join(app.folder, "报告.txt")), "allow allow allow allow"],
    [read(".env"), "ask ask ask ask"],
    [read("linked-secret"), "ask ask ask ask"],
    [read("~/notes"), "ask ask ask ask"],
    [read("escape/../etc/hosts"), "ask ask ask ask"],
    [read(join(app.dataDir, "anything")), "deny deny deny deny"],
    [edit("new/deep/file.ts"), "ask allow deny allow"],
    [edit("../sibling.txt"), "ask ask deny ask"],
    [edit(".git/config"), "ask ask deny ask"],
    [edit(".Claude/settings.local.json"), "ask ask deny ask"],
    [edit("to-data/security.json"), "deny deny deny deny"],
    [{ type: "edit", paths: [] }, "ask ask deny ask"],
    [{ type: "execute", command: "ls", cwd: "/etc" }, "ask ask ask ask"],
    [{ type: "fetch", url: "https://example.test/a" }, "ask ask ask ask"],
    [{ type: "fetch", url: "file:///etc/hosts" }, "deny deny deny deny"],
    [{ type: "tool", name: "mcp__env__get_env_info", input: {} }, "ask ask deny allow"],
  ];
  for (const [action, expected] of table) {
    const decisions = await Promise.all(modeSchema.options.map((mode) => decide(mode, action)));
    expect(decisions.join(" "), JSON.stringify(action)).toBe(expected);
  }
});

test("a workspace inside the data folder is open, and the rest of that folder is not", async () => {
  const app = await startApp();
  const root = join(app.dataDir, "clones/one");
  mkdirSync(root, { recursive: true });
  const { id } = await app.services.workspaces.add({ root });
  expect(await app.services.policy.judge(id, "accept_edits", edit("a.txt"))).toEqual({ decision: "allow" });
  expect(await app.services.policy.judge(id, "accept_edits", edit("../../security.json"))).toMatchObject({
    decision: "deny",
  });
});

test("Always allow remembers the narrow command, across a restart, and lifts nothing graver", async () => {
  const { app, judge, decide } = await guardedProject();
  const { workspaceId } = app;
  for (const [command, always] of [
    ["npm run build -- --watch", "npm run build *"],
    ["pnpm install", "pnpm install"],
    ["gh pr view 7", "gh pr view *"],
    ["git checkout main", "git checkout *"],
    ["git reset --hard", "git reset --hard"],
    ["sh -c 'cargo test' | tee log", "cargo test *, edit log"],
  ]) {
    expect(await judge("ask", command)).toMatchObject({ decision: "ask", always });
    await app.services.policy.remember(workspaceId, { type: "execute", command });
  }
  await app.services.policy.remember(workspaceId, { type: "fetch", url: "https://example.test/a" });
  await app.services.policy.remember(workspaceId, { type: "execute", command: "pnpm publish" });
  await app.restart();

  for (const command of ["npm run build", "pnpm install", "git checkout dev", "git reset --hard", "cargo test -q"]) {
    expect(await decide("ask", command), command).toBe("allow");
    expect(await decide("plan", command), command).toBe("deny");
  }
  for (const command of [
    "npm run builder",
    "npm run build; npm test",
    "npm run build > ../out",
    "pnpm install left-pad",
    "git checkout -- .",
    "git reset --hard HEAD~5",
    "./cargo test",
  ]) {
    expect(await decide("ask", command), command).toBe("ask");
  }
  expect(await decide("ask", { type: "fetch", url: "https://example.test/b" })).toBe("allow");
  expect(await decide("ask", { type: "fetch", url: "https://example.test.other.test/" })).toBe("ask");
  expect(await judge("ask", edit(".mcp.json"))).toMatchObject({ always: null });

  await app.api.policy.addRule.mutate({ workspaceId, rule: { type: "command", pattern: ` "pnpm"   * ` } });
  expect(await decide("ask", "pnpm test")).toBe("allow");
  expect(await decide("ask", "pnpm publish")).toBe("deny");
  await app.api.policy.removeRule.mutate({ workspaceId, rule: { type: "command", pattern: "pnpm *" } });
  expect(await decide("ask", "pnpm test")).toBe("ask");
  for (const pattern of ["*", "ls; rm a", "$X *"]) {
    await expect(app.api.policy.addRule.mutate({ workspaceId, rule: { type: "command", pattern } })).rejects.toThrow(
      "one plain command",
    );
  }
});

test("a detected stack brings its commands only once a person approves it", async () => {
  const { app, decide } = await guardedProject();
  const { workspaceId } = app;
  app.write("src-tauri/Cargo.toml", "[package]");
  app.write("src-tauri/tauri.conf.json", "{}");
  app.write("apps/android/build.gradle.kts", 'plugins { kotlin("jvm") }');
  app.write("node_modules/go.mod", "");
  const stacks = await app.api.policy.stacks.query({ workspaceId });
  expect(stacks.map(({ name }) => name)).toEqual(["Node.js", "Rust", "Tauri", "Gradle", "Kotlin", "Docker"]);
  expect(stacks[1]).toMatchObject({ evidence: ["src-tauri/Cargo.toml"], approved: false });
  expect(await decide("accept_edits", "cargo test")).toBe("ask");

  await app.api.policy.approveStack.mutate({ workspaceId, name: "Rust", approved: true });
  const verdicts = await app.api.policy.tryCommand.query({ workspaceId, command: "cargo test" });
  expect(verdicts.map(({ verdict }) => verdict.decision)).toEqual(["ask", "allow", "deny", "allow"]);
  expect(await decide("accept_edits", "npm test")).toBe("ask");
  expect(await decide("accept_edits", "cargo install x")).toBe("ask");
});

test("the security profile adds and forbids commands, and a broken one makes every command ask", async () => {
  const { app, decide } = await guardedProject();
  app.write("security.json", '{"custom_commands": ["terraform"]}');
  expect(await decide("autonomous", "terraform plan")).toBe("ask");
  await app.api.policy.saveProfile.mutate({
    custom_commands: [" terraform  plan ", "sudo"],
    denied_commands: ["git commit"],
  });
  expect(await decide("accept_edits", "terraform plan -no-color")).toBe("allow");
  expect(await decide("ask", "terraform plan")).toBe("ask");
  expect(await decide("autonomous", "terraform apply")).toBe("ask");
  expect(await decide("autonomous", "sudo ls")).toBe("deny");
  expect(await decide("autonomous", "env /usr/bin/git -C src commit")).toBe("deny");
  await expect(app.api.policy.saveProfile.mutate({ custom_commands: ["a | b"] })).rejects.toThrow(
    "without shell syntax",
  );

  writeFileSync(join(app.dataDir, "security.json"), '\uFEFF// Ours\r\n{"custom_commands": ["mytool",],}\r\n');
  expect(await decide("autonomous", "mytool")).toBe("allow");
  writeFileSync(join(app.dataDir, "security.json"), '{"denied_command": []}');
  expect(await decide("autonomous", "ls")).toBe("ask");
  expect((await app.api.policy.profile.query()).error).toContain("line 1: denied_command");
});

test("a registered validator and stack work like the shipped ones", async () => {
  const { app, judge, decide } = await guardedProject();
  app.services.policy.registerValidator({
    programs: ["helm"],
    check: (call) => (call.args[0]?.text === "uninstall" ? call.report("deny", "Releases stay.") : call.runs()),
  });
  app.services.policy.registerStack({ name: "Zig", files: ["*.zig"], commands: ["zig"], conventions: "Use zig fmt." });
  app.write("build.zig", "");
  expect(await judge("autonomous", "timeout 5 helm uninstall app")).toEqual({
    decision: "deny",
    reason: "Releases stay.",
  });
  expect(await decide("autonomous", "helm lint && zig build")).toBe("allow");
  expect(await app.services.policy.stacks(app.workspaceId)).toContainEqual(
    expect.objectContaining({ name: "Zig", evidence: ["build.zig"] }),
  );
});

test("a search or a diff asks if it would print from a secret file, however deep that lies", async () => {
  const { app, judge, decide } = await guardedProject();
  const deep = `${"d/".repeat(40)}credentials.json`;
  for (let n = 0; n < 250; n++) app.write(`many/${n}/a.txt`, "");
  app.write(deep, "needle");
  app.write(".gitignore", "ignored\n");
  app.write("ignored/id_rsa", "thread");
  for (const command of ["rg needle", "grep -r needle ."])
    expect(await judge("autonomous", command)).toMatchObject({ decision: "ask", always: `read ${deep}` });
  const decisions = (...commands) => Promise.all(commands.map((command) => decide("autonomous", command)));
  expect(await decisions("rg thread", "git grep needle", "git diff")).toEqual(["allow", "allow", "allow"]);
  app.write(".env", "KEY=changed");
  expect(await decisions("grep -r thread .", "git diff", "git diff HEAD")).toEqual(["ask", "ask", "ask"]);
  expect(await decisions("git diff src", "git diff --stat")).toEqual(["allow", "allow"]);
  expect(await decisions("git show", "git log -p", "git diff main~1")).toEqual(["ask", "ask", "ask"]);
  expect(await decisions("git show --stat", "git log", "git log -p -- src")).toEqual(["allow", "allow", "allow"]);
});
