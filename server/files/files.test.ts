import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startApp } from "@/test/support/app";

const raw = (app, path, flag = "") => `/api/workspaces/${app.workspaceId}/raw?${new URLSearchParams({ path })}${flag}`;
const bodyOf = async (response) => Buffer.from(await response.arrayBuffer());

function follow(procedure, input) {
  const values = [];
  procedure.subscribe(input, { onData: (value) => values.push(value) });
  return () => values.at(-1);
}

test("a folder's listing is in natural order, hides .git, and follows the disk", async () => {
  const app = await startApp({ git: true, files: { b10: "", B9: "", ".env": "", "src/a": "" } });
  const { workspaceId } = app;
  const [root, src] = ["", "src"].map((path) => follow(app.api.files.folder, { workspaceId, path }));
  await expect.poll(root).toEqual({ folders: ["src"], files: [".env", "B9", "b10"], links: [], problem: null });
  fs.symlinkSync("src", join(app.folder, "link"));
  await expect.poll(root).toMatchObject({ folders: ["link", "src"], links: ["link"] });
  fs.rmSync(join(app.folder, "src"), { recursive: true });
  await expect.poll(src).toMatchObject({ files: [], problem: '"src" does not exist.' });
  app.write("src/again", "");
  await expect.poll(src).toMatchObject({ files: ["again"], problem: null });
});

test.for(["EMFILE", "ENOSPC"])("when watching fails with %s, it says so, polls, and recovers", async (code) => {
  const watch = vi.spyOn(fs, "watch").mockImplementation(() => {
    throw Object.assign(new Error(code), { code });
  });
  onTestFinished(() => watch.mockRestore());
  const app = await startApp({ files: { "a.txt": "one" } });
  const { workspaceId } = app;
  const root = follow(app.api.files.folder, { workspaceId, path: "" });
  const fault = follow(app.api.files.watchFault, { workspaceId });
  const reports = [];
  app.services.workspaces.runner(workspaceId).watch("", (names) => reports.push(names));
  await expect.poll(fault).toBe(code);
  await expect.poll(() => reports).toEqual([null]);

  app.write("a.txt", "two");
  app.write("b.txt", "");
  await expect.poll(() => reports.flat()).toContain("a.txt");
  await expect.poll(() => root().files).toEqual(["a.txt", "b.txt"]);
  watch.mockRestore();
  await expect.poll(fault).toBeNull();
});

test("what a person does in the tree is reported as theirs", async () => {
  const app = await startApp({ files: { "a.txt": "a", "dir/b": "b" } });
  const { workspaceId, api } = app;
  const writes = [];
  app.services.documents.onPersonWrite(({ path, before, after }) => writes.push(`${path}: ${before} > ${after}`));
  const outside = vi.spyOn(app.services.checkpoints, "noteOutsideChange");

  await api.files.move.mutate({ workspaceId, from: "a.txt", to: "c.txt" });
  expect(writes.splice(0).sort()).toEqual(["a.txt: a > null", "c.txt: null > a"]);
  expect(await api.files.copy.mutate({ workspaceId, from: "c.txt", folder: "" })).toBe("c copy.txt");
  await app.fetch(raw(app, "c.txt", "&overwrite"), { method: "PUT", body: "uploaded" });
  const { id } = await api.files.remove.mutate({ workspaceId, path: "c.txt" });
  await api.files.restore.mutate({ workspaceId, id });
  await expect(api.files.create.mutate({ workspaceId, path: "c.txt", kind: "file" })).rejects.toThrow("already exists");
  expect(writes).toEqual([
    "c copy.txt: null > a",
    "c.txt: a > uploaded",
    "c.txt: uploaded > null",
    "c.txt: null > uploaded",
  ]);

  await api.files.remove.mutate({ workspaceId, path: "dir" });
  expect(outside.mock.calls).toEqual([[workspaceId, ["dir"]]]);
  await app.restart();
  expect(await app.api.files.deleted.query({ workspaceId })).toMatchObject([{ path: "dir", kind: "folder" }]);
});

test("names and bytes survive an upload and a download", async () => {
  const app = await startApp();
  for (const [name, size] of [
    ["회의 메모.txt", 0],
    ["résumé.pdf", 2_500_000],
    [`-a"b'+%&#\n.bin`, 9],
  ] as const) {
    const [path, bytes] = [`-dir/${name}`, randomBytes(size)];
    expect((await app.fetch(raw(app, path), { method: "PUT", body: bytes })).status).toBe(204);
    expect((await app.fetch(raw(app, path), { method: "PUT", body: "other" })).status).toBe(409);
    const response = await app.fetch(raw(app, path, "&download"));
    expect(decodeURIComponent(response.headers.get("content-disposition"))).toBe(
      `attachment; filename*=UTF-8''${name}`,
    );
    expect((await bodyOf(response)).equals(bytes)).toBe(true);
  }
  const input = await bodyOf(await app.fetch(raw(app, "-dir", "&download")));
  execFileSync("tar", ["-xzf", "-"], { cwd: app.home, input });
  expect(fs.readdirSync(join(app.home, "-dir"))).toEqual(fs.readdirSync(join(app.folder, "-dir")));
});

test("an upload that is too large or cut off leaves nothing behind", async () => {
  const app = await startApp({ files: { "a.txt": "kept" } });
  const begin = (size) => {
    const headers = { authorization: `Bearer ${app.token}`, "content-length": size };
    const upload = request(new URL(raw(app, "a.txt", "&overwrite"), app.url), { method: "PUT", headers });
    upload.on("error", () => {}).write("start");
    return upload;
  };
  const huge = begin(3 * 2 ** 30);
  expect((await once(huge, "response"))[0].statusCode).toBe(413);
  huge.destroy();
  const cut = begin(1000);
  await expect.poll(() => fs.readdirSync(app.folder)).toHaveLength(2);
  cut.destroy();
  await expect.poll(() => fs.readdirSync(app.folder)).toEqual(["a.txt"]);
  expect(app.read("a.txt")).toBe("kept");
});

test("only media keep their type, and nothing outside the workspace is served", async () => {
  const text = "text/plain; charset=utf-8";
  const types = {
    "a.html": text,
    "a.xhtml": text,
    "a.js": text,
    "a.css": text,
    "a.ts": text,
    "a.svg": "image/svg+xml",
    "a.PNG": "image/png",
  };
  const app = await startApp({
    files: Object.fromEntries([...Object.keys(types), "a.pdf"].map((name) => [name, "x"])),
  });
  for (const [name, type] of Object.entries(types)) {
    expect(Object.fromEntries((await app.fetch(raw(app, name))).headers)).toMatchObject({
      "content-type": type,
      "x-content-type-options": "nosniff",
      "content-security-policy": expect.stringMatching(/^sandbox;/),
    });
  }
  expect((await app.fetch(raw(app, "a.pdf"))).headers.get("content-type")).toBe("application/pdf");
  fs.symlinkSync(app.home, join(app.folder, "home"));
  for (const [path, status] of [
    ["../home/.gitconfig", 403],
    ["home/.gitconfig", 403],
    ["none", 404],
    ["", 400],
  ] as const) {
    expect((await app.fetch(raw(app, path))).status).toBe(status);
  }
});

test("serves ranges and revalidates", async () => {
  const app = await startApp({ files: { a: "0123456789" } });
  const get = async (headers) => {
    const response = await app.fetch(raw(app, "a"), { headers });
    return [response.status, response.headers.get("content-range"), await response.text()];
  };
  expect(await get({ range: "bytes=2-4" })).toEqual([206, "bytes 2-4/10", "234"]);
  expect(await get({ range: "bytes=8-99" })).toEqual([206, "bytes 8-9/10", "89"]);
  expect(await get({ range: "bytes=-3" })).toEqual([206, "bytes 7-9/10", "789"]);
  expect(await get({ range: "bytes=10-" })).toEqual([416, "bytes */10", ""]);
  expect(await get({ range: "bytes=5-1" })).toEqual([200, null, "0123456789"]);
  expect(await get({ range: "bytes=2-", "if-range": '"older"' })).toEqual([200, null, "0123456789"]);
  const etag = (await app.fetch(raw(app, "a"))).headers.get("etag");
  expect(await get({ "if-none-match": etag })).toEqual([304, null, ""]);
});
