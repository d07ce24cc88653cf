import { nanoid } from "nanoid";
import { create } from "zustand";
import { workspaceId } from "@/components/api/boot";
import { sendFile } from "@/components/api/send-file";
import { appUrl } from "@/components/api/urls";
import { t } from "@/components/i18n";
import { toast } from "@/components/ui/toast";
import { MAX_UPLOAD_BYTES, PICTURE_TYPES, type UploadAttachment } from "@/lib/attachments";
import { messageOf } from "@/lib/errors";
import { MAX_ATTACHMENTS } from "@/lib/session/limits";
import { attach, getDraft } from "./draft";

/** A file on its way to the server, or one that failed. Once stored, it is an attachment of its draft. */
export interface Upload {
  id: string;
  draftKey: string;
  name: string;
  /** Where a picture can be shown from meanwhile. */
  previewUrl: string | null;
  /** From 0 to 1. */
  progress: number;
  error: string | null;
  cancel: AbortController;
}

export const useUploads = create<Upload[]>(() => []);

/** One at a time, so that the files are attached in the order they were chosen. */
let queue: Promise<void> = Promise.resolve();

export function uploadFiles(draftKey: string, files: File[]): void {
  if (getDraft(draftKey).attachments.length + runningUploads(draftKey).length + files.length > MAX_ATTACHMENTS) {
    toast.error(t("A message holds at most {count} attachments.", { count: MAX_ATTACHMENTS }));
    return;
  }
  for (const file of files) {
    const tooLarge = file.size > MAX_UPLOAD_BYTES;
    const upload: Upload = {
      id: nanoid(),
      draftKey,
      name: file.name,
      previewUrl: !tooLarge && PICTURE_TYPES.includes(file.type) ? URL.createObjectURL(file) : null,
      progress: 0,
      error: tooLarge ? t("It is larger than {size} MB.", { size: MAX_UPLOAD_BYTES / 2 ** 20 }) : null,
      cancel: new AbortController(),
    };
    useUploads.setState((uploads) => [...uploads, upload], true);
    if (!tooLarge) queue = queue.then(() => run(upload, file));
  }
}

/** Cancels it if it is still running. */
export function dismissUpload({ id, cancel, previewUrl }: Upload): void {
  useUploads.setState((uploads) => uploads.filter((upload) => upload.id !== id), true);
  cancel.abort();
  if (previewUrl) URL.revokeObjectURL(previewUrl);
}

/** Most of the server's reasons name the file already. */
export function describeFailure({ name, error }: Upload): string {
  const reason = error ?? "";
  return reason.startsWith(`${name} `) ? reason : t("{name} was not attached. {reason}", { name, reason });
}

export function runningUploads(draftKey: string, uploads = useUploads.getState()): Upload[] {
  return uploads.filter((upload) => upload.draftKey === draftKey && upload.error === null);
}

export function uploadsSettled(draftKey: string): Promise<void> {
  return new Promise((resolve) => {
    const check = (): void => {
      if (runningUploads(draftKey).length > 0) return;
      unsubscribe();
      resolve();
    };
    const unsubscribe = useUploads.subscribe(check);
    check();
  });
}

async function run(upload: Upload, file: File): Promise<void> {
  if (!useUploads.getState().some(({ id }) => id === upload.id)) return;
  try {
    attach(upload.draftKey, await post(upload, file));
    dismissUpload(upload);
  } catch (error) {
    update(upload.id, { error: messageOf(error) });
  }
}

function post({ id, cancel }: Upload, file: File): Promise<UploadAttachment> {
  return sendFile(appUrl(`/api/workspaces/${workspaceId}/uploads`, { name: file.name }), file, {
    method: "POST",
    signal: cancel.signal,
    onProgress: (bytes) => update(id, { progress: file.size && bytes / file.size }),
  });
}

function update(id: string, patch: Partial<Upload>): void {
  useUploads.setState(
    (uploads) => uploads.map((upload) => (upload.id === id ? { ...upload, ...patch } : upload)),
    true,
  );
}
