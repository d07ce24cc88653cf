import type { Attachment } from "@/lib/session/inputs";

export function AttachmentChip({ attachment }: { attachment: Attachment }) {
  return <span>{attachment.kind}</span>;
}
