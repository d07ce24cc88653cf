import { basename, dirname, join } from "node:path";
import { AppError } from "@/lib/errors";
import type { Files, Runner } from "@/server/runner/types";

const CHUNK_BYTES = 2 ** 20;
const INERT = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src 'self'";
/** Browsers do not start their PDF viewer in a sandbox. The viewer has an origin of its own. */
const PDF_POLICY = "script-src 'none'; frame-ancestors 'self'";

/** Only media keep their type. HTML, scripts and styles go out as text, so that our origin never runs or loads them. */
async function safeType(name: string): Promise<string> {
  const { default: mime } = await import("mime/lite");
  const type = mime.getType(name) ?? (name.endsWith(".ico") ? "image/x-icon" : "");
  const isMedia = /^(image|audio|video)\//.test(type) && type !== "video/mp2t";
  return isMedia || type === "application/pdf" ? type : "text/plain; charset=utf-8";
}

/** Headers under which bytes from a person or an agent cannot run on our origin. */
export function headersFor(name: string, type: string, download: boolean): Headers {
  const encoded = encodeURIComponent(name).replace(/['()*]/g, (char) => `%${char.charCodeAt(0).toString(16)}`);
  return new Headers({
    "Content-Type": type,
    "Content-Disposition": `${download ? "attachment" : "inline"}; filename*=UTF-8''${encoded}`,
    "Content-Security-Policy": type === "application/pdf" ? PDF_POLICY : INERT,
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
  });
}

/** The one range asked for, its end exclusive. Null for no range, several or a malformed one: all get the whole file. */
function parseRange(header: string | null, size: number): { start: number; end: number } | null {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(header ?? "") ?? [];
  if (!first) return last ? { start: Math.max(0, size - Number(last)), end: size } : null;
  if (last && Number(last) < Number(first)) return null;
  return { start: Number(first), end: last ? Math.min(size, Number(last) + 1) : size };
}

function streamOf(files: Files, path: string, start: number, end: number, version: string): ReadableStream<Uint8Array> {
  let offset = start;
  const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
    const length = Math.min(CHUNK_BYTES, end - offset);
    const chunk = await files.read(path, { offset, length });
    offset += length;
    // A failed download is better than one stitched together from two versions.
    const stitched = offset === end && end - start > CHUNK_BYTES && versionOf(await files.stat(path)) !== version;
    if (chunk.length < length || stitched) throw new AppError("conflict", `"${path}" changed while it was being sent.`);
    controller.enqueue(chunk);
    if (offset === end) controller.close();
  };
  return new ReadableStream({ pull }, { highWaterMark: 0 });
}

function versionOf(file: { size: number; modifiedAt: number } | null): string {
  return `"${file?.size}-${file?.modifiedAt}"`;
}

/** A file's bytes, or with `download` a folder as a .tar.gz. */
export async function rawResponse(
  runner: Runner,
  path: string,
  request: Request,
  download: boolean,
): Promise<Response> {
  const file = await runner.files.stat(path);
  if (!file) throw new AppError("not_found", `"${path}" does not exist.`);
  if (file.kind === "folder" && download) return archiveResponse(runner, path, request);
  // Refuses folders and unreadable files while the status can still say so.
  await runner.files.read(path, { offset: 0, length: 0 });

  const name = basename(path);
  const version = versionOf(file);
  const headers = headersFor(name, download ? "application/octet-stream" : await safeType(name), download);
  headers.set("ETag", version);
  headers.set("Accept-Ranges", "bytes");
  if (request.headers.get("If-None-Match") === version) return new Response(null, { status: 304, headers });

  const sameVersion = (request.headers.get("If-Range") ?? version) === version;
  const range = sameVersion ? parseRange(request.headers.get("Range"), file.size) : null;
  const { start, end } = range ?? { start: 0, end: file.size };
  if (range && start >= end) {
    headers.set("Content-Range", `bytes */${file.size}`);
    return new Response(null, { status: 416, headers });
  }
  if (range) headers.set("Content-Range", `bytes ${start}-${end - 1}/${file.size}`);
  headers.set("Content-Length", String(end - start));
  return new Response(streamOf(runner.files, path, start, end, version), { status: range ? 206 : 200, headers });
}

async function archiveResponse(runner: Runner, path: string, request: Request): Promise<Response> {
  const folder = join(runner.root, await runner.files.resolve(path));
  const headers = headersFor(`${basename(folder)}.tar.gz`, "application/gzip", true);
  if (request.method === "HEAD") return new Response(null, { headers });
  const args = ["-czf", "-", "-C", dirname(folder), `./${basename(folder)}`];
  const tar = await runner.spawn({ command: "tar", args, env: { TAR_OPTIONS: null } });
  void tar.stderr.cancel();
  const reader = tar.stdout.getReader();
  const archive = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { value } = await reader.read();
      if (value) controller.enqueue(value);
      // GNU tar exits with 1 when a file changed while it was read, which a live folder must allow.
      else if (((await tar.exited).code ?? 2) <= 1) controller.close();
      else throw new AppError("unavailable", `Some of "${path}" could not be read.`);
    },
    cancel: () => tar.kill(),
  });
  return new Response(archive, { headers });
}
