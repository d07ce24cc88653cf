import { randomBytes } from "node:crypto";
import sharp from "sharp";
import type { Attachment } from "@/lib/session/inputs";
import type { UserMessage } from "@/lib/session/types";
import type { TestApp } from "@/test/support/app";

export function plainPng(width: number, height: number) {
  return sharp({ create: { width, height, channels: 3, background: "#3b82f6" } })
    .png()
    .toBuffer();
}

/** Noise does not compress, so the file holds three bytes a pixel. */
export function noisyPng(side: number) {
  return sharp(randomBytes(side * side * 3), { raw: { width: side, height: side, channels: 3 } })
    .png({ compressionLevel: 0 })
    .toBuffer();
}

export function postUpload(app: TestApp, name: string, body) {
  const path = `/api/workspaces/${app.workspaceId}/uploads?${new URLSearchParams({ name })}`;
  return app.fetch(path, { method: "POST", body, duplex: "half" });
}

export async function upload(app: TestApp, name: string, body) {
  const response = await postUpload(app, name, body);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export function message(text: string, attachments: Attachment[] = [], author = "You"): UserMessage {
  return { id: "m", text, attachments, visibility: "visible", at: 0, author: { id: author, name: author } };
}
