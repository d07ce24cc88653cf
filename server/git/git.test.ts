import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { CloneUpdate } from "@/lib/git/types";
import { lines, startRig } from "@/test/review/rig";
import { nameFromUrl } from "./clone";
import { explainFailure } from "./explain";
import { runGit } from "./run";

async function start(options = {}) {
  const rig = await startRig({ git: true, ...options });
  return { ...rig, ...view(rig.app, rig.app.workspaceId) };
}

/** The git calls of one workspace, and its live status. */
function view(app, workspaceId: string) {
  let latest;
  const watching = app.api.git.status.subscribe({ workspaceId }, { onData: (status) => (latest = status) });
  onTestFinished(() => watching.unsubscribe());
  const names = (changes) => changes?.map(({ path, mark }) => `${mark} ${path}`);
  const status = () => ({
    ...latest,
    staged: names(latest?.staged),
    unstaged: names(latest?.unstaged),
    conflicts: names(latest?.conflicts),
  });
  return {
    act: (name: string, input = {}) => app.api.git[name].mutate({ workspaceId, ...input }),
    ask: (name: string, input = {}) => app.api.git[name].query({ workspaceId, ...input }),
    shows: (expected) => expect.poll(status).toMatchObject(expected),
  };
}

const ODD = ["*.txt", "--force", ":(top)x", "a 'b' \"c\".txt", "回/报告\n.txt"];

test("stages, diffs, discards and commits files with any name, from the first commit on", async () => {
  const { app, act, ask, shows, save, exists } = await start({ git: false, files: { "plain.txt": "plain\n" } });
  await shows({ state: "none" });
  expect(await ask("baseText", { path: "plain.txt" })).toBeNull();
  await act("init");
  for (const path of ODD) save(path, "one\r\n");
  await shows({ branch: "main", head: null, unstaged: expect.arrayContaining(ODD.map((path) => `untracked ${path}`)) });

  await act("stage", { paths: null });
  await act("unstage", { paths: null });
  await expect(act("commit", { message: "Early" })).rejects.toThrow("Stage the changes");
  await act("stage", { paths: ODD });
  await act("unstage", { paths: ["*.txt"] });
  await shows({ unstaged: ["untracked *.txt", "untracked plain.txt"] });
  await act("stage", { paths: null });
  await expect(act("commit", { message: " " })).rejects.toThrow("Write a commit message");
  await act("commit", { message: "--amend 标题\n\n# kept" });
  expect(app.git("log", "--format=%B").trim()).toBe("--amend 标题\n\n# kept");

  for (const path of [...ODD, "plain.txt", "new.txt"]) save(path, "two\n");
  for (const path of ODD) {
    expect(await ask("diff", { path, area: "unstaged" })).toEqual({
      kind: "text",
      original: "one\n",
      modified: "two\n",
    });
  }
  expect(await ask("baseText", { path: ODD[4] })).toBe("one\n");
  await act("discard", { paths: [...ODD, "new.txt"] });
  await shows({ unstaged: ["modified plain.txt"] });
  expect([app.read("--force"), exists("new.txt")]).toEqual(["one\r\n", false]);
  const trashed = await app.services.workspaces.runner(app.workspaceId).trash.list();
  expect(trashed.map(({ path }) => path).sort()).toEqual([...ODD, "new.txt"].sort());

  app.git("mv", "--", "--force", "moved");
  await shows({ staged: ["renamed moved"] });
  expect(await ask("diff", { path: "moved", from: "--force", area: "staged" })).toMatchObject({ original: "one\n" });
  await act("unstage", { paths: ["moved"] });
  await shows({ staged: [], unstaged: ["deleted --force", "modified plain.txt", "untracked moved"] });
  await act("stage", { paths: ["plain.txt"] });
  await act("commit", { message: "Only what is staged", orAll: true });
  await shows({ unstaged: ["deleted --force", "untracked moved"] });
  await act("commit", { message: "Everything", orAll: true });
  await act("commit", { message: "Reworded", amend: true });
  await shows({ staged: [], unstaged: [] });
  expect(app.git("log", "-2", "--format=%s")).toBe("Reworded\nOnly what is staged\n");
});

test("a folder inside a repository sees and commits only its own files", async () => {
  const { app, shell } = await start({ files: { "top.txt": "top\n", "sub/a.txt": "a\n" } });
  const sub = await app.api.workspaces.open.mutate({ path: join(app.folder, "sub") });
  shell("echo 1 >> top.txt; echo 2 >> sub/a.txt; git add top.txt");
  const { act, ask, shows } = view(app, sub.id);
  await shows({ staged: [], unstaged: ["modified a.txt"] });
  expect(await ask("baseText", { path: "a.txt" })).toBe("a\n");
  await expect(ask("baseText", { path: "../top.txt" })).rejects.toThrow("outside");
  await act("stage", { paths: ["a.txt"] });
  await expect(act("commit", { message: "Sub" })).rejects.toThrow("outside this folder");
  shell("git reset -q top.txt");
  await act("commit", { message: "Sub" });
  await shows({ staged: [], unstaged: [] });
});

test("publishes, pulls, resolves a conflict and switches branches", async () => {
  const { app, act, ask, shows, shell } = await start({ files: { "a b.txt": lines(3) } });
  await expect(act("push")).rejects.toThrow("has no remote");
  shell("git init -q --bare ../remote.git; git remote add origin ../remote.git");
  await expect(act("pull")).rejects.toThrow("Push it first");
  await act("push");
  await shows({ upstream: "origin/main", ahead: 0 });

  shell(`git clone -q ../remote.git ../other; cd ../other; sed -i s/'line 2'/theirs/ 'a b.txt'; git commit -qam Theirs
    git push -q origin main main:功能`);
  shell("sed -i s/'line 2'/ours/ 'a b.txt'");
  await expect(act("pull")).rejects.toThrow("overwrite your changes to a b.txt.");
  shell("git commit -qam Ours");
  await act("fetch");
  await shows({ ahead: 1, behind: 1 });
  await expect(act("push")).rejects.toThrow("Pull, then push again");
  await expect(act("pull")).rejects.toThrow("The changes conflict");
  await shows({ operation: "merge", conflicts: ["conflict a b.txt"] });
  await act("abort");
  await shows({ operation: null, conflicts: [] });

  await expect(act("pull")).rejects.toThrow("The changes conflict");
  await expect(act("stage", { paths: ["a b.txt"] })).rejects.toThrow("still has conflict markers");
  await expect(act("commit", { message: "" })).rejects.toThrow("A merge is unfinished");
  app.write("a b.txt", "resolved\n");
  await act("stage", { paths: ["a b.txt"] });
  await act("commit", { message: "" });
  await act("push");
  await shows({ operation: null, ahead: 0, behind: 0 });

  expect((await ask("branches")).map(({ name }) => name)).toEqual(["main", "origin/功能"]);
  await act("switchBranch", { name: "origin/功能", remote: true });
  await shows({ branch: "功能", upstream: "origin/功能" });
  for (const name of ["-D", "a b", "a..b"])
    await expect(act("createBranch", { name })).rejects.toThrow("not a valid branch name");
  await act("createBranch", { name: "topic" });
  shell("git commit -q --allow-empty -m Unmerged");
  await act("switchBranch", { name: "main" });
  await expect(act("deleteBranch", { name: "topic" })).rejects.toThrow("not fully merged");
  await act("deleteBranch", { name: "功能" });
  expect(app.git("branch", "--format=%(refname:short)")).toBe("main\ntopic\n");
});

test("a pull that rebases can be finished, and switching never replaces an ignored file", async () => {
  const { app, act, shows, shell } = await start({ files: { "a.txt": "base\n", ".gitignore": ".env\n" } });
  shell(`git init -q --bare ../remote.git; git remote add origin ../remote.git; git config pull.rebase true
    echo theirs > a.txt; git commit -qam Theirs; git push -qu origin main; git reset -q --hard HEAD~
    git switch -qc other; echo committed > .env; git add -f .env; git commit -qm Env; git switch -q main
    echo ours > a.txt; git commit -qam Ours; echo mine > .env`);
  await expect(act("pull")).rejects.toThrow("The changes conflict");
  await shows({ operation: "rebase", branch: null, conflicts: ["conflict a.txt"] });
  app.write("a.txt", "both\n");
  await act("stage", { paths: ["a.txt"] });
  await act("commit", { message: "" });
  await shows({ operation: null, branch: "main", ahead: 1, behind: 0 });

  await expect(act("switchBranch", { name: "other" })).rejects.toThrow("overwrite your changes to .env");
  expect(app.read(".env")).toBe("mine\n");
});

test("says what is missing or refusing, and stops a git that hangs", async () => {
  const { app, act, shell } = await start();
  shell("echo x > x; git add x; printf '[user]\\nuseConfigOnly = true\\n' > ~/.gitconfig");
  await expect(act("commit", { message: "x" })).rejects.toThrow("Git does not know who you are");
  const hook = (script: string) =>
    shell(`printf '#!/bin/sh\\n${script}\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`);
  shell("git config user.name Test; git config user.email test@example.test");
  hook("read answer; echo lint failed; exit 1");
  await expect(act("commit", { message: "x" })).rejects.toThrow("lint failed");
  hook("sleep 600");
  const runner = app.services.workspaces.runner(app.workspaceId);
  await expect(runGit(runner, ["commit", "-m", "x"], { timeoutMs: 100 })).rejects.toThrow("did not finish in time");

  const explain = (output: string) => explainFailure(output).message;
  expect(explain("fatal: could not read Username for 'https://git.test': terminal prompts disabled")).toContain(
    "credentials",
  );
  expect(explain("git@git.test: Permission denied (publickey).")).toContain("SSH keys");
  // A pattern that looked to the end of the line would take quadratic time on a long one.
  const far = "x".repeat(2000);
  expect(explain(`[rejected] ${far} (fetch first)`)).not.toContain("Pull");
  expect(explain(`repository '${far}' not found`)).not.toContain("no git repository");
  expect(explain("fatal: unable to access 'https://me:secret@git.test/x': odd")).toBe(
    "unable to access 'https://git.test/x': odd",
  );
});

test("clones with progress, leaves nothing after a failure, and keeps several workspaces", async () => {
  const { app, shell } = await start({ files: { "a.txt": "a\n" } });
  shell("git clone -q --bare . '../my 仓库.git'");
  const clone = (url: string) =>
    new Promise<CloneUpdate[]>((resolve, reject) => {
      const updates: CloneUpdate[] = [];
      app.api.workspaces.clone.subscribe(
        { url },
        { onData: (u) => updates.push(u), onError: reject, onStopped: () => resolve(updates) },
      );
    });
  const names = async () => (await app.api.workspaces.list.query()).map(({ name }) => name);

  await expect(clone(join(app.base, "missing.git"))).rejects.toThrow("no git repository");
  await expect(clone("--version")).rejects.toThrow("no git repository");
  const cancel = new AbortController();
  const cancelled = async () => {
    for await (const _ of app.services.git.clone(`file://${app.base}/my 仓库.git`, cancel.signal)) cancel.abort();
  };
  await expect(cancelled()).rejects.toThrow("aborted");
  expect(["projects", "cloning"].flatMap((folder) => readdirSync(join(app.dataDir, folder)))).toEqual([]);
  const updates = await clone(` file://${app.base}/my 仓库.git `);
  expect(updates).toContainEqual({ type: "progress", step: expect.any(String), percent: expect.any(Number) });
  await clone(join(app.base, "my 仓库.git"));
  expect(await names()).toEqual(["project", "my 仓库", "my 仓库-2"]);

  await app.api.workspaces.close.mutate({ workspaceId: updates.at(-1).workspaceId });
  expect(existsSync(join(app.dataDir, "projects/my 仓库/a.txt"))).toBe(true);
  const made = await app.api.workspaces.create.mutate({ name: "my 仓库" });
  expect([made.name, readdirSync(made.root)]).toEqual(["my 仓库-3", []]);
  await app.api.workspaces.close.mutate({ workspaceId: made.id });
  shell("mkdir ~/Code ~/.cache");
  expect(await app.api.workspaces.suggestFolders.query({ typed: "~/" })).toEqual(["~/Code/"]);
  await app.api.workspaces.open.mutate({ path: "~/Code/" });
  await expect(app.api.workspaces.open.mutate({ path: "~/nope" })).rejects.toThrow("does not exist");
  await expect(app.api.workspaces.open.mutate({ path: "relative" })).rejects.toThrow("full path");
  expect(await names()).toEqual(["project", "my 仓库-2", "Code"]);
  expect(["git@git.test:team/app.git", "https://git.test/app/.git/", "https://git.test/.."].map(nameFromUrl)).toEqual([
    "app",
    "app",
    "repository",
  ]);
});

test("a worktree merges back, and a conflict stays in the worktree", async () => {
  const { app, shell } = await start({ files: { "a.txt": lines(9), "b.txt": "b\n" } });
  const { workspaces } = app.api;
  const worktree = await workspaces.addWorktree.mutate({ workspaceId: app.workspaceId });
  expect(worktree).toMatchObject({ parentId: app.workspaceId, root: expect.stringContaining(app.dataDir) });
  const inWorktree = (script: string) => shell(`cd '${worktree.root}'; ${script}`);
  const merge = () => workspaces.mergeWorktree.mutate({ workspaceId: worktree.id, message: "From the worktree" });
  const remove = () => workspaces.removeWorktree.mutate({ workspaceId: worktree.id });
  expect(await merge()).toEqual({ state: "nothing" });

  inWorktree("sed -i s/'line 1'/agent/ a.txt; echo new > 新.txt");
  await expect(remove()).rejects.toThrow("has changes to a.txt, 新.txt");
  shell("sed -i s/'line 1'/person/ a.txt; echo dirty >> b.txt");
  await expect(merge()).rejects.toThrow("overwrite your changes to a.txt.");
  shell("git commit -qm Person a.txt");
  expect(await merge()).toEqual({ state: "conflicts", paths: ["a.txt"] });
  expect(await merge()).toEqual({ state: "conflicts", paths: ["a.txt"] });
  expect(app.git("status", "--porcelain")).toBe(" M b.txt\n");
  expect(inWorktree("cat a.txt")).toMatch(/agent\n=======\nperson/);

  inWorktree("echo both > a.txt");
  await app.api.git.stage.mutate({ workspaceId: worktree.id, paths: ["a.txt"] });
  expect(await merge()).toEqual({ state: "merged" });
  expect(["a.txt", "b.txt", "新.txt"].map(app.read)).toEqual(["both\n", "b\ndirty\n", "new\n"]);

  inWorktree("git commit -q --allow-empty -m Unmerged");
  const { keptBranch } = await remove();
  expect(app.git("log", "-1", "--format=%s", keptBranch)).toBe("Unmerged\n");
  expect([existsSync(worktree.root), (await workspaces.list.query()).length]).toEqual([false, 1]);
});
