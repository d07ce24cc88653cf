import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, create, startTree, WAIT, write } from "./support";

const LINES = "one\ntwo\nthree\nfour\nfive\nsix\nseven\n";
const AUTO = { mode: "autonomous" };
const bash = (command) => call("bash", { command });

async function startCopy(...steps) {
  const tree = await startTree(
    { git: true, files: { "a.txt": LINES, "gone.txt": "x", ".gitignore": "*.log\n" } },
    AUTO,
  );
  const { app, model, use, children } = tree;
  await tree.call("PUT", "/api/agent-definitions/coder", { copy_main_workspace: true });
  app.write("a.txt", LINES.replace("one", "ONE"));
  app.write("新 file.txt", "staged\n");
  app.git("add", "新 file.txt");
  app.write("untracked.txt", "untracked\n");
  app.write("big.log", "ignored");
  const status = app.git("status", "--porcelain");
  model.reply("Copy job", ...steps, "Done");
  const [, report] = await use([create("Copy job"), WAIT]);
  expect(app.git("status", "--porcelain")).toBe(status);
  const [{ id, workspaceId }] = children();
  const merge = () => app.api.workspaces.mergeWorktree.mutate({ workspaceId, message: "Merge" });
  return { ...tree, id, workspaceId, report, merge, root: app.services.workspaces.get(workspaceId).root };
}

test("a copy starts with the parent's uncommitted work, and merges into files that have moved on", async () => {
  const { app, model, id, workspaceId, root, report, merge } = await startCopy(
    bash("cat a.txt untracked.txt 新*; ls; sed -i s/seven/SEVEN/ a.txt; rm gone.txt; printf '\\0\\1' > 'b *.bin'"),
  );
  const seen = model.requests("Copy job").at(-1).toolResults.join();
  expect(seen).toMatch(/ONE.*untracked\nstaged/s);
  expect(seen).not.toContain("big.log");
  expect(report).toContain(`It works in a copy, ${root}`);
  const { changes } = await app.api.subSessions.work.query({ sessionId: id });
  expect(changes.files).toMatchObject([
    { path: "a.txt", change: "modify", added: 1, removed: 1, patch: { text: expect.stringMatching(/^@@.*\+SEVEN/s) } },
    { path: "b *.bin", change: "create", patch: { text: "" } },
    { path: "gone.txt", change: "delete" },
  ]);
  expect((await app.api.review.list.query({ sessionId: id })).total).toBe(3);
  await expect(app.api.workspaces.removeWorktree.mutate({ workspaceId })).rejects.toThrow("nowhere else");

  app.write("a.txt", app.read("a.txt").replace("three", "THREE"));
  expect(await merge()).toEqual({ state: "merged" });
  expect(app.read("a.txt")).toBe("ONE\ntwo\nTHREE\nfour\nfive\nsix\nSEVEN\n");
  expect([...app.readBytes("b *.bin")]).toEqual([0, 1]);
  expect(existsSync(join(app.folder, "gone.txt"))).toBe(false);
  expect(app.git("log", "--format=%s")).toBe("First commit\n");
  expect(app.git("diff", "--cached", "--name-only", "-z")).toBe("新 file.txt\0");

  // What the person takes back afterwards is not merged a second time.
  app.write("a.txt", LINES);
  await app.restart();
  expect(await merge()).toEqual({ state: "nothing" });
  expect(app.read("a.txt")).toBe(LINES);
  await app.api.sessions.delete.mutate({ sessionId: id });
  expect(existsSync(root)).toBe(false);
  expect(app.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main\n");
});

test("conflicts stay in the copy until they are resolved, and deleting the session keeps unmerged work", async () => {
  const { app, id, root, merge, use } = await startCopy(bash("sed -i s/four/theirs/ a.txt"));
  const mine = app.read("a.txt").replace("four", "mine");
  app.write("a.txt", mine);
  expect(await merge()).toEqual({ state: "conflicts", paths: ["a.txt"] });
  app.git("-C", root, "merge", "--abort");
  expect(await merge()).toEqual({ state: "conflicts", paths: ["a.txt"] });
  expect(app.read("a.txt")).toBe(mine);
  expect(await use([call("delete_session", { session_ids: [id] })])).toEqual([
    `Deleted ${id}. Its work stays in ${root}.`,
  ]);

  writeFileSync(join(root, "a.txt"), mine.replace("mine", "both"));
  app.git("-C", root, "add", "a.txt");
  expect(await merge()).toEqual({ state: "merged" });
  expect(app.read("a.txt")).toContain("both");
});

test("a merge does not overwrite an ignored file", async () => {
  const { app, merge } = await startCopy(bash("echo new > big.log; git add -f big.log; echo x >> a.txt"));
  await expect(merge()).rejects.toThrow("big.log");
  expect([app.read("big.log"), app.read("a.txt")]).toEqual(["ignored", LINES.replace("one", "ONE")]);
});

test("null follows the setting, false gives an empty folder, and a copy outside git is refused", async () => {
  const { app, model, use, children, call: http } = await startTree({ files: { "a.txt": "a" } }, AUTO);
  model.reply("Write job", write("made.txt", "made"), "Done");
  await use([create("Write job"), WAIT]);
  expect(app.read("made.txt")).toBe("made");

  await app.api.subSessions.saveSettings.mutate({ workspace: "copy" });
  expect(await use([create("Write job")])).toEqual([expect.stringContaining("needs a git repository")]);
  expect(app.services.workspaces.list()).toHaveLength(1);

  await http("PUT", "/api/agent-definitions/coder", { copy_main_workspace: false });
  const [, report] = await use([create("Write job"), WAIT]);
  const { workspaceId } = children()[1];
  const { root } = app.services.workspaces.get(workspaceId);
  expect(readdirSync(root)).toEqual(["made.txt"]);
  expect(report).toContain(`Its files are in ${root}`);
  await expect(app.api.workspaces.mergeWorktree.mutate({ workspaceId, message: "x" })).rejects.toThrow("not a copy");
});

test("one prompt goes to several agents in separate copies, and keeping one discards the rest", async () => {
  const { app, model } = await startTree({ git: true, files: { "a.txt": "a" } });
  app.write("draft.txt", "uncommitted");
  model.reply("Name yourself", (request) => write("name.txt", `${request.model}\n`), "Named");
  const compare = (configs) =>
    app.api.subSessions.compare.mutate({
      workspaceId: app.workspaceId,
      message: { text: "Name yourself, @draft.txt" },
      configs,
    });
  const configs = ["left", "right"].map((name) => ({ backend: "builtin", model: `anthropic:${name}`, ...AUTO }));
  await expect(compare([configs[0], { ...configs[1], backend: "nobody" }])).rejects.toThrow('no agent "nobody"');
  expect(app.services.workspaces.list()).toHaveLength(1);

  await compare(configs);
  const { sessions, workspaces } = app.services;
  await expect.poll(() => sessions.all().map(({ task }) => task.ending)).toEqual(["done", "done"]);
  for (const request of model.requests()) expect(request.raw).toContain("uncommitted");
  const [left, right] = sessions.all();
  const leftRoot = workspaces.get(left.workspaceId).root;
  expect(readFileSync(join(leftRoot, "name.txt"), "utf8")).toBe("left\n");
  expect(await app.api.subSessions.work.query({ sessionId: right.id })).toMatchObject({
    reply: "Named",
    changes: { total: 1, files: [{ path: "name.txt", patch: { text: expect.stringContaining("+right") } }] },
  });

  expect(await app.api.subSessions.keep.mutate({ sessionId: right.id })).toEqual({ state: "merged" });
  expect(app.read("name.txt")).toBe("right\n");
  expect(sessions.all().map(({ id }) => id)).toEqual([right.id]);
  expect(existsSync(leftRoot)).toBe(false);
  await app.api.subSessions.discardComparison.mutate({ sessionId: right.id });
  expect(workspaces.list()).toHaveLength(1);
  expect(app.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main\n");
});

test("a copy of a worktree of a folder inside a repository merges into that worktree", async () => {
  const { app } = await startTree({ git: true, files: { "pkg/a.txt": "a\r\n", "top.txt": "top" } });
  const { workspaces, subSessions } = app.services;
  const inner = await workspaces.add({ root: join(app.folder, "pkg") });
  const worktree = await app.api.workspaces.addWorktree.mutate({ workspaceId: inner.id });
  const copy = workspaces.get(await subSessions.folders.make("copy", worktree.id));
  expect(copy.parentId).toBe(inner.id);
  writeFileSync(join(copy.root, "a.txt"), "a\r\nb \r\n");
  expect((await subSessions.folders.changes(copy.id)).files).toMatchObject([
    { path: "a.txt", patch: { text: expect.stringContaining("+b") } },
  ]);
  expect(await subSessions.folders.merge(copy.id, "Merge")).toEqual({ state: "merged" });
  expect([readFileSync(join(worktree.root, "a.txt"), "utf8"), app.read("pkg/a.txt")]).toEqual(["a\r\nb \r\n", "a\r\n"]);
});
