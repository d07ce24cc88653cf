import { nanoid } from "nanoid";
import { create } from "zustand";
import { workspaceId } from "@/components/api/boot";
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
  request: XMLHttpRequest;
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
      request: new XMLHttpRequest(),
    };
    useUploads.setState((uploads) => [...uploads, upload], true);
    if (!tooLarge) queue = queue.then(() => run(upload, file));
  }
}

/** Cancels it if it is still running. */
export function dismissUpload({ id, request, previewUrl }: Upload): void {
  useUploads.setState((uploads) => uploads.filter((upload) => upload.id !== id), true);
  request.abort();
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

/** `fetch` cannot report the progress of a request's body. */
function post({ id, request }: Upload, file: File): Promise<UploadAttachment> {
  return new Promise((resolve, reject) => {
    request.open("POST", appUrl(`/api/workspaces/${workspaceId}/uploads`, { name: file.name }));
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => update(id, { progress: total ? loaded / total : 0 });
    request.onloadend = () => {
      const { status, response } = request;
      if (status === 201) resolve(response);
      else if (status === 0) reject(new Error(t("The file could not be read, or the connection was lost.")));
      else reject(new Error(response?.message ?? t("The server answered with status {status}.", { status })));
    };
    request.send(file);
  });
}

function update(id: string, patch: Partial<Upload>): void {
  useUploads.setState(
    (uploads) => uploads.map((upload) => (upload.id === id ? { ...upload, ...patch } : upload)),
    true,
  );
}
