import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import { MAX_UPLOAD_BYTES } from "@/lib/attachments";
import { MAX_PICTURE_BYTES, MAX_PICTURE_SIDE } from "@/server/uploads/pictures";
import { startApp } from "@/test/support/app";
import { openChat } from "@/test/support/chat";
import { message, noisyPng, plainPng, postUpload, upload } from "./support";

const bytesOf = async (response: Response) => Buffer.from(await response.arrayBuffer());

test("names and bytes survive a restart, and nothing is served as a page", async () => {
  const app = await startApp();
  const files = {
    "회의 메모.txt": Buffer.from("\ufeff안녕\r\n"),
    "résumé.pdf": Buffer.from([37, 80, 68, 70, 45, 0, 255]),
    '-it\'s "(1)".html': Buffer.from("<script>alert(1)</script>"),
    "logo.svg": Buffer.from('<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'),
    empty: Buffer.alloc(0),
  };
  const stored = [];
  for (const [name, bytes] of Object.entries(files)) stored.push(await upload(app, name.normalize("NFD"), bytes));
  expect(stored.map(({ name }) => name)).toEqual(Object.keys(files));
  expect(readdirSync(app.folder)).toEqual([]);

  await app.restart();
  for (const { id, name } of stored) {
    const response = await app.fetch(`/api/uploads/${id}?picture`);
    const [, encoded] = response.headers
      .get("content-disposition")
      .match(/^attachment; filename\*=UTF-8''([\w%.!~-]+)$/);
    expect(decodeURIComponent(encoded)).toBe(name);
    expect(response.headers.get("content-type")).toBe("application/octet-stream");
    expect(await bytesOf(response)).toEqual(files[name]);
  }
});

test("pictures are scaled for the agent and kept whole for download", async () => {
  const app = await startApp();
  const gif = await sharp(await plainPng(20, 20))
    .gif()
    .toBuffer();
  const small = await plainPng(40, 30);
  const originals = {
    "tall.png": await plainPng(3000, 9000),
    "heavy.png": await noisyPng(1450),
    "a.gif": gif,
    "png.jpg": small,
  };
  const attachments = [];
  for (const [name, bytes] of Object.entries(originals)) attachments.push(await upload(app, name, bytes));

  const { parts } = await app.services.prompts.build(app.workspaceId, [message("", attachments)]);
  expect(parts.map((part) => part.mime)).toEqual(["image/png", "image/jpeg", "image/png", "image/png"]);
  for (const { bytes, mime } of parts) {
    const { width, height, format } = await sharp(bytes).metadata();
    expect(`image/${format}`).toBe(mime);
    expect(Math.max(width, height)).toBeLessThanOrEqual(MAX_PICTURE_SIDE);
    expect(bytes.length).toBeLessThanOrEqual(MAX_PICTURE_BYTES);
  }
  expect(parts[3].bytes).toEqual(small);
  expect((await bytesOf(await app.fetch(`/api/uploads/${attachments[1].id}`))).equals(originals["heavy.png"])).toBe(
    true,
  );
});

test("a refused upload says why and leaves nothing behind", async () => {
  const app = await startApp();
  const refusal = async (name, body) => {
    const response = await postUpload(app, name, body);
    return `${response.status} ${(await response.json()).message}`;
  };
  expect(await refusal("cut.png", (await noisyPng(100)).subarray(0, 9000))).toMatch(
    /^400 cut.png cannot be read as a picture/,
  );
  expect(await refusal("svg.png", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')).toMatch(
    /^400 svg.png/,
  );
  expect(await refusal("..", "x")).toBe("400 An upload needs a file name.");
  expect(await refusal("big.bin", Buffer.alloc(MAX_UPLOAD_BYTES + 1))).toMatch(/^413 big.bin is larger than 50 MB/);
  const unannounced = Array(51).fill(Buffer.alloc(2 ** 20));
  await expect(app.services.uploads.save(app.workspaceId, "big.bin", unannounced)).rejects.toThrow("larger than 50 MB");
  expect(readdirSync(join(app.dataDir, "uploads"))).toEqual([]);
  expect((await app.fetch("/api/uploads/unknown")).status).toBe(404);
});

test("an upload that was never sent expires, and a sent one stays", async () => {
  const app = await startApp();
  const [sent, abandoned] = [await upload(app, "a.txt", "a"), await upload(app, "b.txt", "b")];
  await openChat(app).say("", { attachments: [sent] });
  await app.services.db.updateTable("uploads").set({ created_at: 0 }).execute();
  await upload(app, "c.txt", "c");
  const { parts, warnings } = await app.services.prompts.build(app.workspaceId, [message("", [sent, abandoned])]);
  expect(parts[0]).toMatchObject({ name: "a.txt", text: "a" });
  expect(warnings).toEqual(["b.txt was not attached. The upload is no longer stored."]);
});

test("an upload and the agent's copy of it go with the last session that holds them", async () => {
  const app = await startApp();
  const [shared, own] = [await upload(app, "shared.txt", "a"), await upload(app, "own.bin", Buffer.of(0, 1))];
  const chat = openChat(app);
  await chat.say("one", { attachments: [shared, { ...shared, id: "unknown" }] });
  await chat.say("two", { attachments: [own, shared] });
  const { parts } = await app.services.prompts.build(app.workspaceId, [message("", [own])]);
  const [copy] = parts[0].text.match(/\/.*own\.bin/);
  await app.api.sessions.fork.mutate({ sessionId: chat.sessionId, newSessionId: "fork", throughIndex: 0 });
  const left = () => [readdirSync(join(app.dataDir, "uploads")), existsSync(copy)];
  expect(existsSync(copy)).toBe(true);

  await app.api.sessions.delete.mutate({ sessionId: chat.sessionId });
  expect(left()).toEqual([[shared.id], false]);
  await app.api.sessions.delete.mutate({ sessionId: "fork" });
  expect(left()).toEqual([[], false]);
});
