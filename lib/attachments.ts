import type { Attachment } from "./session/inputs";

export type UploadAttachment = Extract<Attachment, { kind: "upload" }>;

export const MAX_UPLOAD_BYTES = 50 * 1024 * 1024;

/** What a stored picture can be. Every provider takes these, and a browser shows them without running anything. */
export const PICTURE_TYPES = ["image/png", "image/jpeg", "image/webp"];

/** The workspace-relative path, or the bare name of something from outside. */
export function attachmentLabel(attachment: Attachment): string {
  switch (attachment.kind) {
    case "file":
      return attachment.path;
    case "folder":
      return `${attachment.path || "."}/`;
    case "upload":
      return attachment.name;
    case "snippet":
      return attachment.label;
  }
}

/** Equal for two attachments that bring the same thing. */
export function attachmentKey(attachment: Attachment): string {
  switch (attachment.kind) {
    case "upload":
      return `upload:${attachment.id}`;
    case "snippet":
      return `snippet:${attachment.label}\n${attachment.text}`;
    default:
      return `path:${attachment.path}`;
  }
}

export function uniqueAttachments(attachments: Attachment[]): Attachment[] {
  return [...new Map(attachments.map((attachment) => [attachmentKey(attachment), attachment])).values()];
}
