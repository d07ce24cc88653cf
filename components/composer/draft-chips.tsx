import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { attachmentKey, attachmentLabel } from "@/lib/attachments";
import { unmarkMentions } from "@/lib/mentions";
import type { Attachment } from "@/lib/session/inputs";
import { AttachmentChip, UploadChip } from "./attachment-chip";
import { focusComposer, updateDraft, useDraft } from "./draft";
import { useUploads } from "./uploads";

export function DraftChips({ draftKey }: { draftKey: string }): ReactNode {
  const attachments = useDraft(draftKey, (draft) => draft.attachments);
  const uploads = useUploads().filter((upload) => upload.draftKey === draftKey);
  if (attachments.length + uploads.length === 0) return null;

  function remove(attachment: Attachment): void {
    updateDraft(draftKey, ({ text }) => ({
      attachments: attachments.filter((other) => other !== attachment),
      // A mention left in the text would attach the file again.
      text: "path" in attachment ? unmarkMentions(text, (path) => path === attachmentLabel(attachment)) : text,
    }));
    focusComposer();
  }

  return (
    <fieldset
      aria-label={t("Attachments")}
      className="flex max-h-32 min-w-0 flex-wrap gap-1.5 overflow-y-auto px-2.5 pt-2.5"
    >
      {attachments.map((attachment) => (
        <AttachmentChip key={attachmentKey(attachment)} attachment={attachment} onRemove={() => remove(attachment)} />
      ))}
      {uploads.map((upload) => (
        <UploadChip key={upload.id} upload={upload} />
      ))}
    </fieldset>
  );
}
