import { type RefObject, useEffect, useState } from "react";
import { t } from "@/components/i18n";
import { toast } from "@/components/ui/toast";
import { focusComposer } from "./draft";
import { uploadFiles } from "./uploads";

/** Uploads files dropped anywhere on the pane that holds the composer. True while some are held over it. */
export function useFileDrop(composer: RefObject<HTMLElement | null>, draftKey: string): boolean {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const pane = composer.current?.closest("section") ?? composer.current;
    if (!pane) return;
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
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
