import clsx from "clsx";
import { CircleAlert, TextQuote, X } from "lucide-react";
import type { ReactNode } from "react";
import { appUrl } from "@/components/api/urls";
import { openFile } from "@/components/editor/open";
import { FileIcon } from "@/components/files/file-icon";
import { t } from "@/components/i18n";
import { Spinner } from "@/components/ui/states";
import { attachmentLabel, PICTURE_TYPES } from "@/lib/attachments";
import type { Attachment } from "@/lib/session/inputs";
import { describeFailure, dismissUpload, type Upload } from "./uploads";

const BODY = "flex min-w-0 items-center gap-1.5 rounded-md px-1.5 py-1";
const SNIPPET_TOOLTIP_CHARS = 600;

/** A file opens in the editor, a picture in a new tab, and any other upload downloads. */
export function AttachmentChip({ attachment, onRemove }: { attachment: Attachment; onRemove?(): void }): ReactNode {
  return (
    <Chip name={attachmentLabel(attachment)} onRemove={onRemove}>
      <ChipBody attachment={attachment} />
    </Chip>
  );
}

function ChipBody({ attachment }: { attachment: Attachment }): ReactNode {
  const name = attachmentLabel(attachment);
  const label = <span className="truncate">{name}</span>;
  switch (attachment.kind) {
    case "file":
      return (
        <button type="button" title={name} onClick={() => openFile(name)} className={clsx(BODY, "hover:text-accent")}>
          <FileIcon path={name} />
          {label}
        </button>
      );
    case "folder":
      return (
        <span title={name} className={BODY}>
          <FileIcon path={attachment.path} folder />
          {label}
        </span>
      );
    case "snippet":
      return (
        <span title={attachment.text.slice(0, SNIPPET_TOOLTIP_CHARS)} className={BODY}>
          <TextQuote className="size-3.5 shrink-0 text-muted" aria-hidden />
          {label}
        </span>
      );
    case "upload": {
      const path = `/api/uploads/${attachment.id}`;
      const picture = PICTURE_TYPES.includes(attachment.mime) && appUrl(path, { picture: "" });
      const link = picture ? { href: picture, target: "_blank" } : { href: appUrl(path), download: name };
      return (
        <a {...link} title={name} className={clsx(BODY, "hover:text-accent")}>
          {picture ? <Thumbnail src={picture} /> : <FileIcon path={name} />}
          {label}
        </a>
      );
    }
  }
}

export function UploadChip({ upload }: { upload: Upload }): ReactNode {
  const { name, error, previewUrl, progress } = upload;
  return (
    <Chip name={name} failed={error !== null} onRemove={() => dismissUpload(upload)}>
      {error === null ? (
        <span role="status" className={clsx(BODY, "text-muted")}>
          {previewUrl && <Thumbnail src={previewUrl} />}
          <Spinner />
          <span className="truncate">{name}</span>
          <span className="tabular-nums" aria-hidden>
            {Math.round(progress * 100)}%
          </span>
        </span>
      ) : (
        <span role="alert" className={BODY}>
          <CircleAlert className="size-3.5 shrink-0 text-danger" aria-hidden />
          <span className="wrap-anywhere">{describeFailure(upload)}</span>
        </span>
      )}
    </Chip>
  );
}

function Thumbnail({ src }: { src: string }): ReactNode {
  // biome-ignore lint/performance/noImgElement: the page is a static export, with no image optimizer
  return <img src={src} alt="" loading="lazy" className="-ml-0.5 size-8 shrink-0 rounded border object-cover" />;
}

interface ChipProps {
  name: string;
  failed?: boolean;
  onRemove: (() => void) | undefined;
  children: ReactNode;
}

function Chip({ name, failed, onRemove, children }: ChipProps): ReactNode {
  return (
    <span
      className={clsx(
        "inline-flex min-w-0 items-center rounded-md border text-xs",
        failed ? "max-w-full border-danger/30 bg-danger-soft" : "max-w-[min(100%,18rem)] bg-panel",
      )}
    >
      {children}
      {onRemove && (
        <button
          type="button"
          aria-label={t("Remove {name}", { name })}
          onClick={onRemove}
          className="-ml-1 grid size-6 shrink-0 place-items-center rounded-md text-muted hover:text-fg"
        >
          <X className="size-3" aria-hidden />
        </button>
      )}
    </span>
  );
}
