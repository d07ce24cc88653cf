import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startApp } from "@/test/support/app";
import { startServer } from "@/test/support/process";

/** Sends the start of a body, and no more. */
function begin({ url, token, workspaceId }, method: string, path: string) {
  const headers = { authorization: `Bearer ${token}`, "content-length": 1000 };
  const upload = request(new URL(`api/workspaces/${workspaceId}/${path}`, url), { method, headers });
  upload.on("error", () => {}).write("start");
  return upload;
}

const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);

test("an upload whose connection goes before its first byte is read does not empty the file", async () => {
  const app = await startApp({ files: { "a.txt": "kept" } });
  const { files } = app.services.workspaces.runner(app.workspaceId);
  const { write } = files;
  const upload = begin(app, "PUT", "raw?path=a.txt&overwrite");
  const written = new Promise((resolve) =>
    vi.spyOn(files, "write").mockImplementation((...args) => {
      // The server answers this later request only after it has seen the connection go.
      const gone = once(upload.destroy(), "close").catch(() => app.fetch("/api/me"));
      const writing = gone.then(() => write(...args));
      resolve(writing);
      return writing;
    }),
  );
  await expect(written).rejects.toThrow("cut off");
  expect(app.read("a.txt")).toBe("kept");
});

test("what a killed server had received of uploads is removed once it is back", async () => {
  const server = await startServer({ files: { "deep/a.txt": "kept" } });
  onTestFinished(server.dispose);
  const [folder, uploads] = [join(server.folder, "deep"), join(server.dataDir, "uploads")];
  begin(server, "PUT", "raw?path=deep/a.txt&overwrite");
  begin(server, "POST", "uploads?name=b.txt");
  await expect.poll(() => [namesIn(folder).length, namesIn(uploads).length]).toEqual([2, 1]);

  await server.restart();
  await server.fetch(`/api/workspaces/${server.workspaceId}/raw?path=deep/a.txt`, { method: "HEAD" });
  await expect.poll(() => [namesIn(folder), namesIn(uploads)]).toEqual([["a.txt"], []]);
  expect(server.read("deep/a.txt")).toBe("kept");
});
