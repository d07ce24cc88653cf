import { createWriteStream } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { pipeline } from "node:stream/promises";
import { nanoid } from "nanoid";
import { MAX_UPLOAD_BYTES, PICTURE_TYPES, type UploadAttachment } from "@/lib/attachments";
import { DAY_MS } from "@/lib/days";
import { AppError } from "@/lib/errors";
import type { Attachment } from "@/lib/session/inputs";
import { capped } from "@/server/capped";
import { explained } from "@/server/runner/fs-errors";
import type { Runner } from "@/server/runner/types";
import type { Deps } from "@/server/services";
import { fitPicture, isPictureName } from "./pictures";

const MAX_NAME_BYTES = 255;
/** An upload waits in a draft this long before it counts as abandoned. */
const UNSENT_LIFE_MS = 30 * DAY_MS;
/** The type of an upload that is still arriving. */
const UNFINISHED = "";

export interface Upload {
  id: string;
  workspaceId: string;
  name: string;
  /** For a picture, the type of its scaled version. */
  mime: string;
  size: number;
  /** Where the bytes are, as they were uploaded. */
  file: string;
  /** Where the scaled version is, if it is a picture. */
  pictureFile: string | null;
}

/** Files attached to messages. They are kept in the data folder, never in a workspace. */
export interface Uploads {
  /** A refused or broken-off upload leaves nothing behind. */
  save(workspaceId: string, name: string, body: AsyncIterable<Uint8Array> | Uint8Array[]): Promise<UploadAttachment>;
  find(id: string): Promise<Upload | null>;
  /** Null unless it is of this workspace, its parent or their worktrees, between which a session may move. */
  findFor(workspaceId: string, id: string): Promise<Upload | null>;
  /** Keeps the uploads among these attachments for as long as the session exists. Unknown and foreign ones are passed over. */
  claim(session: { id: string; workspaceId: string }, attachments: Attachment[]): Promise<void>;
  /** Deletes a session's uploads, except those that another session has claimed too. */
  release(sessionId: string, workspaceId: string): Promise<void>;
  /** Hands all of one workspace's uploads to another. */
  move(fromId: string, toId: string): Promise<void>;
  /** A workspace's processes may not see the data folder, so this puts a copy beside it. Returns the copy's path. */
  copyFor(workspaceId: string, upload: Upload): Promise<string>;
}

export function uploadTooLarge(name: string): AppError {
  return new AppError("too_large", `${name} is larger than ${MAX_UPLOAD_BYTES / 2 ** 20} MB, the limit for an upload.`);
}

export async function createUploads({
  config,
  db,
  log,
  workspaces,
}: Deps<"config" | "db" | "log" | "workspaces">): Promise<Uploads> {
  const folderOf = (id: string): string => join(config.dataDir, "uploads", id);
  const filesOf = (id: string) => ({ file: join(folderOf(id), "original"), picture: join(folderOf(id), "picture") });
  const copyFolderOf = ({ stateDir }: Runner, id: string): string => posix.join(stateDir, "uploads", id);
  const claims = db.selectFrom("upload_claims");

  async function discard(id: string): Promise<void> {
    await rm(folderOf(id), { recursive: true, force: true });
    await db.deleteFrom("uploads").where("id", "=", id).execute();
  }

  /** The bytes go even on a full disk. A row that cannot be deleted then waits for the next start. */
  function discardUnfinished(id: string): Promise<void> {
    return discard(id).catch((error: unknown) => log.warn({ err: error }, "Could not forget an unfinished upload"));
  }

  async function discardAbandoned(): Promise<void> {
    const abandoned = await db
      .selectFrom("uploads")
      .select("id")
      .where("id", "not in", claims.select("upload_id"))
      .where("created_at", "<", Date.now() - UNSENT_LIFE_MS)
      .execute();
    for (const { id } of abandoned) await discard(id);
  }

  async function store(id: string, name: string, body: AsyncIterable<Uint8Array> | Uint8Array[]) {
    const { file, picture } = filesOf(id);
    await mkdir(folderOf(id), { recursive: true });
    const sink = createWriteStream(file);
    await pipeline(
      capped(body, MAX_UPLOAD_BYTES, () => uploadTooLarge(name)),
      sink,
    );
    const size = sink.bytesWritten;
    if (!isPictureName(name)) {
      const mime = await mimeOf(name);
      // A picture type promises a scaled version, which this file does not have.
      return { size, mime: PICTURE_TYPES.includes(mime) ? "application/octet-stream" : mime };
    }
    const { mime, bytes } = await fitPicture(name, await readFile(file));
    await writeFile(picture, bytes);
    return { size, mime };
  }

  for (const { id } of await db.selectFrom("uploads").select("id").where("mime", "=", UNFINISHED).execute())
    await discardUnfinished(id);

  const uploads: Uploads = {
    async save(workspaceId, givenName, body) {
      const name = cleanName(givenName);
      const id = nanoid();
      await discardAbandoned();
      // The row comes first, so that the next start finds the bytes that a killed server left.
      await db
        .insertInto("uploads")
        .values({ id, workspace_id: workspaceId, name, mime: UNFINISHED, size: 0, created_at: Date.now() })
        .execute();
      try {
        const stored = await explained(name, () => store(id, name, body));
        await db.updateTable("uploads").set(stored).where("id", "=", id).execute();
        return { kind: "upload", id, name, ...stored };
      } catch (error) {
        await discardUnfinished(id);
        throw error;
      }
    },

    async find(id) {
      const row = await db.selectFrom("uploads").selectAll().where("id", "=", id).executeTakeFirst();
      if (!row) return null;
      const { name, mime, size } = row;
      const { file, picture } = filesOf(row.id);
      const pictureFile = PICTURE_TYPES.includes(mime) ? picture : null;
      return { id, workspaceId: row.workspace_id, name, mime, size, file, pictureFile };
    },

    async findFor(workspaceId, id) {
      const rootOf = (of: string): string => workspaces.list().find((other) => other.id === of)?.parentId ?? of;
      const upload = await uploads.find(id);
      return upload && rootOf(upload.workspaceId) === rootOf(workspaceId) ? upload : null;
    },

    async claim({ id: sessionId, workspaceId }, attachments) {
      for (const attachment of attachments) {
        if (attachment.kind !== "upload" || !(await uploads.findFor(workspaceId, attachment.id))) continue;
        await db
          .insertInto("upload_claims")
          .values({ upload_id: attachment.id, session_id: sessionId })
          .onConflict((conflict) => conflict.doNothing())
          .execute();
      }
    },

    async release(sessionId, workspaceId) {
      const released = await db
        .deleteFrom("upload_claims")
        .where("session_id", "=", sessionId)
        .returning("upload_id")
        .execute();
      for (const { upload_id: id } of released) {
        if (await claims.select("session_id").where("upload_id", "=", id).executeTakeFirst()) continue;
        await discard(id);
        if (!workspaces.list().some((workspace) => workspace.id === workspaceId)) continue;
        const runner = workspaces.runner(workspaceId);
        await runner.exec({ command: "rm", args: ["-rf", copyFolderOf(runner, id)] });
      }
    },

    async move(fromId, toId) {
      await db.updateTable("uploads").set({ workspace_id: toId }).where("workspace_id", "=", fromId).execute();
    },

    async copyFor(workspaceId, { id, name, file }) {
      const runner = workspaces.runner(workspaceId);
      const folder = copyFolderOf(runner, id);
      const args = ["-c", 'mkdir -p "$1" && cat > "$1/$2"', "sh", folder, name];
      const { code, stderr } = await runner.exec({ command: "sh", args, stdin: await readFile(file) });
      if (code !== 0) throw new AppError("unavailable", `It could not be copied for the agent: ${stderr.trim()}`);
      return posix.join(folder, name);
    },
  };
  return uploads;
}

export async function mimeOf(name: string): Promise<string> {
  const { default: mime } = await import("mime");
  return mime.getType(name) ?? "application/octet-stream";
}

/** The last segment, composed (macOS sends accents and Hangul in pieces), without control characters. */
function cleanName(given: string): string {
  const name = (given.split(/[/\\]/).at(-1) ?? "")
    .normalize("NFC")
    .replace(/\p{Cc}/gu, " ")
    .trim();
  if (/^\.{0,2}$/.test(name)) throw new AppError("bad_request", "An upload needs a file name.");
  if (Buffer.byteLength(name) > MAX_NAME_BYTES) {
    throw new AppError("bad_request", `A file name holds at most ${MAX_NAME_BYTES} bytes.`);
  }
  return name;
}
