import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { sendFile } from "@/components/api/send-file";
import { t } from "@/components/i18n";
import { confirm } from "@/components/ui/dialog";
import { toast } from "@/components/ui/toast";
import { messageOf } from "@/lib/errors";
import { joinPath, MAX_FILE_UPLOAD_BYTES, MAX_UPLOADED_FILES, nameOf } from "@/lib/files";
import { rawUrl } from "./raw-url";
import { reveal } from "./store";

interface Upload {
  path: string;
  file: File;
}

async function gather(folder: string, source: File | FileSystemEntry, into: Upload[]): Promise<void> {
  const path = joinPath(folder, source.name);
  if (into.length >= MAX_UPLOADED_FILES) throw new Error(t("One upload holds at most 10,000 files."));
  if (source instanceof File || source.isFile) {
    const file =
      source instanceof File
        ? source
        : await new Promise<File>((...settle) => (source as FileSystemFileEntry).file(...settle));
    if (file.size > MAX_FILE_UPLOAD_BYTES) throw new Error(t("{name} is larger than 2 GiB.", { name: file.name }));
    into.push({ path, file });
    return;
  }
  const reader = (source as FileSystemDirectoryEntry).createReader();
  const nextBatch = (): Promise<FileSystemEntry[]> => new Promise((...settle) => reader.readEntries(...settle));
  for (let batch = await nextBatch(); batch.length > 0; batch = await nextBatch()) {
    for (const entry of batch) await gather(path, entry, into);
  }
}

function confirmReplacing(taken: Upload[]): Promise<boolean> {
  return confirm({
    title:
      taken.length > 1
        ? t("Replace {count} files?", { count: taken.length })
        : t("Replace {name}?", { name: nameOf(taken[0]?.path ?? "") }),
    description: t("What is there now will be overwritten. If you cancel, only new files are uploaded."),
    action: t("Replace"),
    danger: true,
  });
}

export async function uploadInto(folder: string, sources: (File | FileSystemEntry)[]): Promise<void> {
  const all: Upload[] = [];
  for (const source of sources) await gather(folder, source, all);
  const exists = await api.files.exist.query({ workspaceId, paths: all.map(({ path }) => path) });
  const taken = new Set(all.filter((_, index) => exists[index]));
  const replace = taken.size > 0 && (await confirmReplacing([...taken]));
  const uploads = all.filter((upload) => replace || !taken.has(upload));
  if (uploads.length === 0) return;

  const total = uploads.reduce((sum, { file }) => sum + file.size, 0);
  const cancelled = new AbortController();
  const id = toast.loading(t("Uploading…"), { action: { label: t("Cancel"), onClick: () => cancelled.abort() } });
  let sent = 0;
  for (const upload of uploads) {
    const { path, file } = upload;
    const onProgress = (bytes: number): void => {
      const percent = Math.floor((100 * (sent + bytes)) / (total || 1));
      toast.loading(t("Uploading {name} ({percent}%)", { name: file.name, percent }), { id });
    };
    try {
      const url = rawUrl(path, taken.has(upload) ? { overwrite: "" } : {});
      await sendFile(url, file, { method: "PUT", signal: cancelled.signal, onProgress });
      sent += file.size;
    } catch (error) {
      if (cancelled.signal.aborted) toast.dismiss(id);
      else
        toast.error(t("The upload stopped at {name}", { name: file.name }), {
          id,
          description: messageOf(error),
          action: null,
        });
      return;
    }
  }
  const message =
    uploads.length > 1
      ? t("Uploaded {count} files", { count: uploads.length })
      : t("Uploaded {name}", { name: nameOf(uploads[0]?.path ?? "") });
  toast.success(message, { id, action: null });
  reveal(...sources.map(({ name }) => joinPath(folder, name)));
}
