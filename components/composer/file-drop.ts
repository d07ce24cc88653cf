import { type RefObject, useEffect, useState } from "react";
import { t } from "@/components/i18n";
import { toast } from "@/components/ui/toast";
import type { Attachment } from "@/lib/session/inputs";
import { addToChat, focusComposer } from "./draft";
import { uploadFiles } from "./uploads";

const ATTACHMENTS_TYPE = "application/x-wheelhouse-attachments";

/** Makes a drag that starts in this page bring these attachments, should it end on the chat. */
export function offerToChat(transfer: DataTransfer, attachments: Attachment[]): void {
  transfer.setData(ATTACHMENTS_TYPE, JSON.stringify(attachments));
}

/** Attaches files dropped anywhere on the pane that holds the composer. True while some are held over it. */
export function useFileDrop(composer: RefObject<HTMLElement | null>, draftKey: string): boolean {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const pane = composer.current?.closest("section") ?? composer.current;
    if (!pane) return;
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.some((type) => type === "Files" || type === ATTACHMENTS_TYPE)) return;
      event.preventDefault();
      setOver(event.type === "dragover");
      if (event.type === "drop") receive(event.dataTransfer, draftKey);
    };
    const listeners = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      pane.addEventListener(type, onDrag, { signal: listeners.signal });
    return () => listeners.abort();
  }, [composer, draftKey]);
  return over;
}

function receive(transfer: DataTransfer, draftKey: string): void {
  const offered = transfer.getData(ATTACHMENTS_TYPE);
  if (offered) {
    for (const attachment of JSON.parse(offered)) addToChat(attachment);
    return;
  }
  const items = [...transfer.items].filter(({ kind }) => kind === "file");
  const plain = items.filter((item) => !item.webkitGetAsEntry()?.isDirectory);
  if (plain.length < items.length)
    toast.error(t("A folder cannot be uploaded here. Drop it on the file tree, then add it to the chat."));
  uploadFiles(
    draftKey,
    plain.flatMap((item) => item.getAsFile() ?? []),
  );
  focusComposer();
}
