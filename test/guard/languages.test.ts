import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startApp, type TestApp } from "../support/app";
import { packageRoot } from "../support/workspace";

const TYPESCRIPT = {
  "tsconfig.json": '{"compilerOptions": {"strict": true}}',
  "src/数学 util.ts":
    "\uFEFF/** Adds two numbers. */\r\nexport function add(a: number, b: number) {\r\n  return a + b;\r\n}\r\n",
  "src/main.ts": 'import { add } from "./数学 util";\nexport const sum: string = add(1, 2);\n',
};

const statusOf = (app: TestApp, id: string) =>
  app.services.languages.statuses(app.workspaceId).find((server) => server.id === id);

/** A program that leaves a mark if anything starts it. */
function plant(app: TestApp, path: string) {
  app.write(path, `#!/bin/sh\necho "$0" >> "${app.base}/ran"\n`);
  chmodSync(join(app.folder, path), 0o755);
}

test("TypeScript reports problems, follows the disk and answers an editor's questions", async () => {
  const app = await startApp({ files: TYPESCRIPT });
  const { workspaceId } = app;
  const { languages } = app.services;
  expect(statusOf(app, "typescript").state).toBe("idle");
  expect(await languages.check(workspaceId, "src/main.ts")).toMatchObject([
    {
      path: "src/main.ts",
      line: 2,
      column: 14,
      severity: "error",
      code: "2322",
      message: expect.stringContaining("'string'"),
    },
  ]);

  const at = { workspaceId, path: "src/main.ts", line: 2, column: 29 };
  expect(await languages.definition(workspaceId, at)).toEqual([{ path: "src/数学 util.ts", line: 2, column: 17 }]);
  expect(await languages.references(workspaceId, at)).toHaveLength(3);
  expect(JSON.stringify(await app.api.languages.hover.query(at))).toContain("Adds two numbers");
  expect((await app.api.languages.signatures.query({ ...at, column: 35 })).signatures[0].label).toContain("b: number");
  expect((await app.api.languages.complete.query(at)).items.map(({ label }) => label)).toContain("add");
  const edits = await app.api.languages.rename.query({
    workspaceId,
    path: "src/数学 util.ts",
    line: 2,
    column: 17,
    newName: "plus",
  });
  expect(edits.map(({ path, edits }) => `${path} ${edits.length}`).sort()).toEqual([
    "src/main.ts 2",
    "src/数学 util.ts 1",
  ]);
  await expect(app.api.languages.hover.query({ ...at, path: "../x.ts" })).rejects.toThrow("outside");

  app.write("src/fresh.ts", "export const three = ad");
  const fresh = { workspaceId, path: "src/fresh.ts", line: 1, column: 24 };
  const item = (await app.api.languages.complete.query(fresh)).items.find(({ label }) => label === "add");
  const { additionalTextEdits } = await app.api.languages.resolveCompletion.query({ ...fresh, item });
  expect(additionalTextEdits[0].newText).toContain('import { add } from "./数学 util"');
  rmSync(join(app.folder, "src/fresh.ts"));

  app.write("src/数学 util.ts", 'export { add } from "./new/deep";\n');
  app.write("src/new/deep.ts", "export const add = (a: number, b: number) => String(a + b);\n");
  await expect.poll(() => languages.problems(workspaceId)).toEqual([]);
  app.write("src/new/deep.ts", "export const add = (a: number) => String(a);\n");
  await expect.poll(() => languages.problems(workspaceId)).toMatchObject([{ path: "src/main.ts", code: "2554" }]);
  rmSync(join(app.folder, "src/main.ts"));
  await expect.poll(() => languages.problems(workspaceId)).toEqual([]);
});

test("Pyright reports problems and finds a virtual environment, and neither server runs anything from the repository", async () => {
  const marks = 'open("../ran", "a").write(__file__)\n';
  const app = await startApp({
    files: {
      "shapes.py": "def area(side: int) -> int:\n    return side * side\n",
      "main.py": 'import installed\nfrom shapes import area\n\narea("wide")\nprint(installed)\n',
      ".venv/lib/python3.11/site-packages/installed.py": "",
      "json.py": marks,
      "sitecustomize.py": marks,
      "package.json": '{"dependencies": {"left-pad": "1"}}',
      "index.js": 'require("left-pad");\n',
    },
  });
  const { workspaceId } = app;
  const { languages } = app.services;
  for (const path of [".venv/bin/python", "node_modules/.bin/tsc", "node_modules/.bin/pyright-langserver", "trap"])
    plant(app, path);
  rmSync(join(app.base, "bin/npm"));
  writeFileSync(join(app.base, "bin/npm"), app.read("trap"), { mode: 0o755 });

  await languages.check(workspaceId, "index.js");
  expect(await languages.check(workspaceId, "main.py")).toMatchObject([
    { line: 4, severity: "error", code: "reportArgumentType" },
  ]);
  expect(await languages.definition(workspaceId, { path: "main.py", line: 4, column: 2 })).toEqual([
    { path: "shapes.py", line: 1, column: 5 },
  ]);
  app.write("main.py", "from shapes import area\n\narea(2)\n");
  expect(await languages.check(workspaceId, "main.py")).toEqual([]);
  const options = { tabSize: 4, insertSpaces: true };
  await expect(app.api.languages.format.query({ workspaceId, path: "main.py", options })).rejects.toThrow(
    "Pyright cannot format files.",
  );
  expect(statusOf(app, "typescript").state).toBe("running");
  expect(existsSync(join(app.base, "ran"))).toBe(false);
});

test("a configured server needs consent for its exact command, comes back after a crash and stops when idle", async () => {
  const app = await startApp({ files: TYPESCRIPT });
  const { workspaceId } = app;
  const check = () => app.services.languages.check(workspaceId, "src/main.ts");
  const pid = () => Number(readFileSync(join(app.base, "pid"), "utf8"));
  const script = `echo $$ > ../pid; exec node "${packageRoot}/node_modules/typescript/bin/tsc" --lsp --stdio`;
  const own = { id: "own", name: "Own", command: "sh", args: ["-c", script], languages: { ".ts": "typescript" } };
  await app.api.languages.save.mutate(own);
  expect(await check()).toEqual([]);
  expect(statusOf(app, "own").state).toBe("needs_consent");
  expect(existsSync(join(app.base, "pid"))).toBe(false);

  await app.api.languages.consent.mutate({ workspaceId, id: "own", allowed: true });
  expect(await check()).toHaveLength(1);
  process.kill(-pid(), "SIGKILL");
  await expect.poll(() => statusOf(app, "own").detail).toContain("SIGKILL");
  expect(await check()).toHaveLength(1);

  await app.api.languages.save.mutate({ ...own, idleSeconds: 0.2 });
  await check();
  await expect.poll(() => statusOf(app, "own").state).toBe("idle");
  await expect.poll(() => existsSync(`/proc/${pid()}`)).toBe(false);
  await app.api.languages.save.mutate({ ...own, args: ["-c", "true"] });
  expect(statusOf(app, "own").state).toBe("needs_consent");
});

test("a missing, failing or unknown server is explained", async () => {
  const app = await startApp({ files: { "a.lua": "", "a.txt": "", "big.ts": "//".repeat(1_000_001) } });
  const { workspaceId } = app;
  const hover = (path: string) => app.api.languages.hover.query({ workspaceId, path, line: 1, column: 1 });
  const lua = {
    id: "lua",
    name: "Lua",
    command: "no-such-server",
    languages: { ".lua": "lua" },
    install: "Get it first.",
  };
  await expect(hover("a.txt")).rejects.toThrow("No language server is set up for .txt files");
  await expect(hover("big.ts")).rejects.toThrow("too many for a language server");
  await app.api.languages.save.mutate(lua);
  await expect(hover("a.lua")).rejects.toThrow("no-such-server was not found on the server. Get it first.");
  await app.api.languages.consent.mutate({ workspaceId, id: "lua", allowed: true });
  await expect(hover("a.lua")).rejects.toThrow("no-such-server was not found on the server. Get it first.");

  await app.api.languages.save.mutate({ ...lua, command: "sh", args: ["-c", "echo bad settings >&2; exit 3"] });
  await app.api.languages.consent.mutate({ workspaceId, id: "lua", allowed: true });
  await expect(hover("a.lua")).rejects.toThrow("Lua failed to start. It exited with code 3.\nbad settings");
  expect(await app.services.languages.check(workspaceId, "a.lua")).toEqual([]);
  await expect(app.api.languages.save.mutate({ ...lua, command: null })).rejects.toThrow("needs a command");
});
