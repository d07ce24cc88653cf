import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lines, startRig } from "@/test/review/rig";

test("takes back and redoes every kind of change exactly, and leaves the user's repository as it was", async () => {
  const rig = await startRig({
    git: true,
    files: {
      ".gitattributes": "* text=auto eol=lf ident\n",
      "报告.txt": "旧\n",
      "-n 'quoted' \"name\"\n*.txt": "odd\n",
      "crlf.txt": "\ufeff$Id: x $\r\nb\n",
      "latin1.txt": Buffer.from("caf\xe9\nx=1\n", "latin1"),
      "image.bin": Uint8Array.of(0, 1, 2),
      "run.sh": "true\n",
      "was-file": "file\n",
      "was-folder/inner.txt": "inner\n",
      "private.txt": "secret\n",
    },
  });
  rig.shell(`git init -q fresh; git init -q fresh/deeper; echo a > fresh/a; echo b > fresh/deeper/b; git init -q empty
    git init -q done; echo c > done/c; git -C done add c; git -C done commit -qm c
    ln -s run.sh link; ln -s /nowhere outside; echo x > tool; chmod +x tool; chmod 600 private.txt
    echo 'forced.*' > .gitignore; echo f > forced.txt; git add -f forced.txt
    echo stashed >> run.sh; git stash -q -- run.sh`);
  const repositories = () => rig.shell("find .git done/.git fresh/.git -type f -exec cksum {} + | sort");
  const [before, gitBefore] = [rig.fingerprint(), repositories()];

  const turn = await rig.turn(() =>
    rig.shell(`for f in 报告.txt ./-n* crlf.txt latin1.txt image.bin fresh/a fresh/deeper/b done/c forced.txt private.txt; do echo new >> "$f"; done
      chmod +x run.sh; rm tool outside; ln -sf crlf.txt link; ln -s link new-link; echo e > empty/e
      rm was-file; mkdir was-file; echo x > was-file/x; rm -r was-folder; echo y > was-folder
      mkdir -p a/b/c; echo deep > a/b/c/d.txt`),
  );
  const after = rig.fingerprint();
  expect(turn.changes).toMatchObject({ total: 21, gap: null });
  expect(turn.changes.files).toContainEqual({ path: "a/b/c/d.txt", change: "create", added: 1, removed: 0 });
  const preview = await rig.preview(turn);
  expect(preview).toMatchObject({ "报告.txt": "restore clean", tool: "recreate clean", "empty/e": "delete clean" });

  await rig.checkpoints.undo([turn], []);
  expect(rig.fingerprint()).toBe(before);
  expect(statSync(join(rig.app.folder, "private.txt")).mode & 0o777).toBe(0o600);
  await rig.checkpoints.tidy(turn.workspaceId);
  await rig.restart();
  expect(await rig.checkpoints.redo(turn)).toEqual([]);
  expect(rig.fingerprint()).toBe(after);
  expect(repositories()).toBe(gitBefore);
});

test("keeps what a person saved during and after the turn, in the same file, in any encoding", async () => {
  const wide = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");
  const rig = await startRig({
    files: { "f.txt": lines(9), "gone.txt": "a\n", "wide.txt": wide("一\r\n二\r\n三\r\n") },
  });
  const { app } = rig;
  const change = (from: string, to: string) => app.read("f.txt").replace(from, to);
  const turn = await rig.turn(() => {
    app.write("f.txt", change("line 1", "agent 1"));
    rig.save("f.txt", change("line 3", "person 3"));
    app.write("f.txt", change("line 5", "agent 5"));
    rig.save("mine.txt", "mine\n");
    rig.save("gone.txt", "a\nsaved\n");
    app.write("gone.txt", "a\n");
    app.write("wide.txt", wide("壹\r\n二\r\n三\r\n"));
  });
  rig.save("f.txt", change("line 7", "person 7"));
  app.write("wide.txt", wide("壹\r\n二\r\n叁\r\n"));
  expect(turn.changes.files.map(({ path }) => path).sort()).toEqual(["f.txt", "gone.txt", "wide.txt"]);

  await rig.checkpoints.undo([turn], []);
  expect(app.read("f.txt")).toBe(lines(9).replace("line 3", "person 3").replace("line 7", "person 7"));
  expect([app.read("mine.txt"), app.read("gone.txt")]).toEqual(["mine\n", "a\nsaved\n"]);
  expect(app.readBytes("wide.txt")).toEqual(wide("一\r\n二\r\n叁\r\n"));

  rig.save("f.txt", change("line 9", "person 9"));
  rig.save("gone.txt", "a\nsaved twice\n");
  expect(await rig.checkpoints.redo(turn)).toEqual(["gone.txt"]);
  expect(app.read("f.txt").match(/(agent|person) \d/g)).toHaveLength(5);
  expect(app.read("gone.txt")).toBe("a\nsaved twice\n");
});

test("a save that races either capture is still the person's", async () => {
  const rig = await startRig({ files: { "f.txt": lines(5) } });
  const change = (from: string, to: string) => rig.app.read("f.txt").replace(from, to);
  const beginning = rig.begin();
  rig.save("f.txt", change("line 1", "person 1"));
  const turn = await beginning;
  rig.app.write("f.txt", change("line 3", "agent 3"));
  const ending = rig.end(turn);
  rig.save("f.txt", change("line 5", "person 5"));
  await ending;
  await rig.checkpoints.undo([turn], []);
  expect(rig.app.read("f.txt")).toBe("person 1\nline 2\nline 3\nline 4\nperson 5\n");
});

test("leaves overlapping files alone unless chosen, and redo brings back what choosing took", async () => {
  const rig = await startRig({ files: { "f.txt": lines(5), "b.bin": Uint8Array.of(0, 1), "old.txt": "old\n" } });
  const turn = await rig.turn(() =>
    rig.shell("sed -i s/'line 1'/agent/ f.txt; echo x >> b.bin; echo new > new.txt; rm old.txt"),
  );
  rig.shell(
    "sed -i s/agent/person/ f.txt; echo last >> f.txt; echo y >> b.bin; echo mine >> new.txt; mkdir old.txt; touch old.txt/x",
  );
  const edited = rig.fingerprint();
  expect(await rig.preview(turn)).toEqual({
    "b.bin": "restore overlap",
    "f.txt": "restore overlap",
    "new.txt": "delete overlap",
    "old.txt": "recreate blocked",
  });

  await rig.checkpoints.undo([turn], []);
  expect(rig.fingerprint()).toBe(edited);
  await rig.checkpoints.redo(turn);
  await rig.checkpoints.undo([turn], ["f.txt", "new.txt", "b.bin", "old.txt"]);
  expect([rig.app.read("f.txt"), rig.exists("new.txt"), rig.exists("old.txt/x")]).toEqual([
    `${lines(5)}last\n`,
    false,
    true,
  ]);
  await rig.checkpoints.redo(turn);
  expect(rig.fingerprint()).toBe(edited);
});

test("flags a change whose author is unclear", async () => {
  const rig = await startRig({ git: true });
  const { app } = rig;
  const note = (paths?: string[]) => rig.checkpoints.noteOutsideChange(app.workspaceId, paths);
  const toolsOnly = await rig.turn(() => rig.shell("echo a > named; echo b > other"), [join(app.folder, "named")]);
  expect(await rig.preview(toolsOnly)).toEqual({ named: "delete clean", other: "delete unnamed" });

  const typed = await rig.turn(() => [rig.shell("echo a > typed"), note()]);
  const moved = await rig.turn(() => [rig.shell("mkdir dir; echo a > dir/a; echo b > shell"), note(["dir"])]);
  expect(await rig.preview(typed, moved)).toEqual({
    typed: "delete terminal",
    "dir/a": "delete person",
    shell: "delete clean",
  });

  const interrupted = await rig.begin();
  app.write("crash", "x");
  await rig.restart();
  await rig.end(interrupted, ["crash"]);
  rig.shell("git add -A; git commit -qm moved");
  expect(await rig.preview(interrupted)).toEqual({ crash: "delete interrupted" });
  expect((await rig.checkpoints.previewUndo([interrupted])).warnings).toEqual([
    expect.stringContaining("another commit"),
  ]);
});

test("keeps another session's changes, made during the turn or after it", async () => {
  const rig = await startRig({ files: { "both.txt": lines(5), "a.txt": lines(5) } });
  const [first, second] = [await rig.begin("first"), await rig.begin("second")];
  rig.shell("echo a >> a.txt; echo b > b.txt; echo both >> both.txt");
  await rig.end(first, ["a.txt", "both.txt"]);
  expect(await rig.preview(first)).toMatchObject({ "a.txt": "restore session" });
  await rig.end(second, ["b.txt", "both.txt"]);
  expect(await rig.preview(first)).toEqual({
    "a.txt": "restore clean",
    "b.txt": "delete session",
    "both.txt": "restore session",
  });

  const later = await rig.begin("second");
  rig.shell("sed -i s/'line 1'/later/ a.txt");
  await rig.end(later);
  const running = await rig.begin("third");
  await rig.checkpoints.undo([first], []);
  expect([rig.app.read("a.txt"), rig.app.read("b.txt")]).toEqual([lines(5).replace("line 1", "later"), "b\n"]);
  expect((await rig.end(running)).total).toBe(0);
});

test("an undo that cannot write one file changes none", async () => {
  const rig = await startRig({ files: { "a.txt": "a\n", "z.txt": "z\n" } });
  const turn = await rig.turn(() => rig.shell("echo 1 >> a.txt; echo 2 >> z.txt"));
  const stop = rig.app.services.documents.onPersonWrite(() => rig.app.write("z.txt", "just saved\n"));
  await expect(rig.checkpoints.undo([turn], [])).rejects.toThrow(/No file was changed.*z\.txt/);
  stop();
  expect([rig.app.read("a.txt"), rig.app.read("z.txt")]).toEqual(["a\n1\n", "just saved\n"]);
});

test("what a program of the person's wrote during a turn stays, or can be recovered without redo", async () => {
  const rig = await startRig();
  const { workspaceId, services, api } = rig.app;
  const unseen = await rig.turn(() => rig.app.write("outside.txt", "mine"));
  await rig.checkpoints.undo([unseen], []);
  const [deleted] = await services.workspaces.runner(workspaceId).trash.list();
  await api.files.restore.mutate({ workspaceId, id: deleted.id });
  expect(rig.app.read("outside.txt")).toBe("mine");
  await rig.checkpoints.undo([await rig.turn(() => rig.app.write("outside.txt", "edited"))], []);
  const { trash, files } = services.workspaces.runner(workspaceId);
  await files.move("outside.txt", "undone.txt");
  await trash.restore((await trash.list())[0].id);
  expect([rig.app.read("undone.txt"), rig.app.read("outside.txt")]).toEqual(["mine", "edited"]);

  const terminal = services.terminals.get(workspaceId, (await services.terminals.create(workspaceId)).id);
  terminal.input(": > ready; read go; cat > results.csv\r");
  await expect.poll(() => rig.exists("ready")).toBe(true);
  expect(await rig.preview(await rig.turn(() => rig.shell("touch idle")))).toEqual({ idle: "delete clean" });

  terminal.input("\r");
  await expect.poll(async () => (await terminal.busy()) && rig.exists("results.csv")).toBe(true);
  const turn = await rig.turn(async () => {
    terminal.input("1,2\r");
    await expect.poll(() => rig.app.read("results.csv")).toBe("1,2\n");
  });
  expect(await rig.preview(turn)).toEqual({ "results.csv": "restore terminal" });
});
