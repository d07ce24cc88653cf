import { readFile } from "node:fs/promises";
import { posix } from "node:path";
import { attachmentLabel, MAX_UPLOAD_BYTES, type UploadAttachment } from "@/lib/attachments";
import { AppError, messageOf } from "@/lib/errors";
import type { Attachment } from "@/lib/session/inputs";
import type { PromptPart } from "@/server/agents/types";
import { digestOf } from "@/server/digest";
import { decodeText } from "@/server/documents/codec";
import type { Runner } from "@/server/runner/types";
import type { Deps } from "@/server/services";
import { mimeOf } from "@/server/uploads";
import { fitPicture, isPictureName } from "@/server/uploads/pictures";

export const MAX_INLINE_FILE_BYTES = 200 * 1024;
/** About 100,000 tokens. What does not fit goes by reference. */
const MAX_INLINE_CHARS = 400_000;
/** In base64 this stays under 20 MB, the smallest request that a provider accepts. */
const MAX_BLOB_BYTES = 12 * 1024 * 1024;
const MAX_LISTED_ENTRIES = 500;

export type LoaderDeps = Deps<"workspaces" | "documents" | "uploads">;

/** Reads the attachments of one prompt, each file once, and keeps the whole within what a provider takes. */
export class AttachmentLoader {
  readonly warnings: string[] = [];
  readonly #runner: Runner;
  readonly #paths = new Set<string>();
  /** The name and content of everything loaded, by which an upload of the same file is known. */
  readonly #contents = new Set<string>();
  #charsLeft = MAX_INLINE_CHARS;
  #bytesLeft = MAX_BLOB_BYTES;

  constructor(
    private readonly deps: LoaderDeps,
    private readonly workspaceId: string,
  ) {
    this.#runner = deps.workspaces.runner(workspaceId);
  }

  /** Null for a repeat. An attachment that cannot be read becomes a warning, and a note to the agent. */
  async load(attachment: Attachment): Promise<PromptPart | null> {
    try {
      if (attachment.kind === "upload") return await this.#loadUpload(attachment);
      if (attachment.kind !== "snippet") return await this.#loadPath(attachment.path);
      this.#charsLeft -= attachment.text.length;
      return { type: "resource", name: attachment.label, path: null, text: attachment.text };
    } catch (error) {
      const warning = `${attachmentLabel(attachment)} was not attached. ${messageOf(error)}`;
      this.warnings.push(warning);
      return { type: "text", text: `(${warning})` };
    }
  }

  async #loadPath(given: string): Promise<PromptPart | null> {
    const { files } = this.#runner;
    const path = await files.resolve(given);
    if (this.#paths.has(path)) return null;
    this.#paths.add(path);
    const stat = await files.stat(path);
    if (!stat) throw new AppError("not_found", "It no longer exists.");
    const part = stat.kind === "folder" ? await this.#listFolder(path) : await this.#readFile(path, stat.size);
    if (part && this.#spend(part)) {
      this.#contents.add(fingerprint(posix.basename(path), part.type === "blob" ? part.bytes : part.text));
      return part;
    }
    return { type: "link", path, mime: stat.kind === "file" ? await mimeOf(path) : "inode/directory", size: stat.size };
  }

  async #listFolder(path: string): Promise<Content> {
    const entries = (await this.#runner.files.list(path)).filter(({ name }) => name !== ".git");
    const names = entries.map(({ name, kind }) => (kind === "folder" ? `${name}/` : name)).sort();
    const rest = names.splice(MAX_LISTED_ENTRIES).length;
    if (rest > 0) names.push(`(and ${rest} more)`);
    return { type: "resource", name: `${path || "."}/`, path, text: names.join("\n") || "(an empty folder)" };
  }

  /** Null if it is binary, too large, or a picture that cannot be decoded. */
  async #readFile(path: string, size: number): Promise<Content | null> {
    const isPicture = isPictureName(path);
    if (size > (isPicture ? MAX_UPLOAD_BYTES : MAX_INLINE_FILE_BYTES)) return null;
    const bytes = await this.#runner.files.read(path);
    if (isPicture) {
      const picture = await fitPicture(path, bytes).catch((error) => void this.warnings.push(messageOf(error)));
      return picture ? { type: "blob", name: path, ...picture } : null;
    }
    if (!(await decodeText(bytes))) return null;
    return { type: "resource", name: path, path, text: await this.deps.documents.readText(this.workspaceId, path) };
  }

  async #loadUpload({ id }: UploadAttachment): Promise<PromptPart | null> {
    const upload = await this.deps.uploads.findFor(this.workspaceId, id);
    if (!upload) {
      throw new AppError("not_found", "The upload is no longer stored.");
    }
    const { name, mime, pictureFile, file } = upload;
    const bytes = await readFile(pictureFile ?? file);
    const isBlob = pictureFile !== null || (mime === "application/pdf" && bytes.subarray(0, 1024).includes("%PDF-"));
    const decoded = isBlob || bytes.length > MAX_INLINE_FILE_BYTES ? null : await decodeText(bytes);
    // Text in an unknown encoding would arrive garbled. By reference, the agent can convert it.
    const text = decoded && !decoded.lossy ? decoded.text : null;

    const content = fingerprint(name, text ?? bytes);
    if (this.#contents.has(content)) return null;
    this.#contents.add(content);

    const part: Content =
      text === null ? { type: "blob", name, mime, bytes } : { type: "resource", name, path: null, text };
    if ((isBlob || text !== null) && this.#spend(part)) return part;
    const path = await this.deps.uploads.copyFor(this.workspaceId, upload);
    const note = `(Read the attached file ${name}, of ${upload.size} bytes, with a shell command. It is at ${path})`;
    return { type: "text", text: note, upload: { name, bytes } };
  }

  /** Takes the part's size from what is left, or returns false if it does not fit. */
  #spend(part: Content): boolean {
    const [chars, bytes] = part.type === "blob" ? [0, part.bytes.length] : [part.text.length, 0];
    if (chars > Math.max(0, this.#charsLeft) || bytes > this.#bytesLeft) return false;
    this.#charsLeft -= chars;
    this.#bytesLeft -= bytes;
    return true;
  }
}

type Content = Extract<PromptPart, { type: "resource" | "blob" }>;

function fingerprint(name: string, content: string | Uint8Array): string {
  return `${name.normalize("NFC")}/${digestOf(content)}`;
}
