import clsx from "clsx";
import { Download, FileText, FileX, ImageOff, ZoomIn } from "lucide-react";
import { type ReactNode, useState } from "react";
import { downloadFile, rawUrl } from "@/components/files/raw-url";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { formatSize } from "@/components/ui/format";
import { EmptyState, Unanswered } from "@/components/ui/states";
import { nameOf } from "@/lib/files";
import { useFileStat } from "./disk-file";

export function MissingFile({ path }: { path: string }): ReactNode {
  return (
    <EmptyState icon={FileX} title={t("File not found")} description={t("{path} was moved or deleted.", { path })} />
  );
}

export function MediaView({ path, kind }: { path: string; kind: "image" | "pdf" }): ReactNode {
  const { stat, error } = useFileStat(path);
  if (stat === undefined) return <Unanswered error={error} />;
  if (stat === null) return <MissingFile path={path} />;
  const src = rawUrl(path, { version: `${stat.modifiedAt}-${stat.size}` });
  if (kind === "image") return <ImageView src={src} path={path} size={stat.size} />;
  if (navigator.pdfViewerEnabled)
    return <iframe key={src} src={`${src}#navpanes=0`} title={nameOf(path)} className="size-full" />;
  return (
    <EmptyState
      icon={FileText}
      title={t("This browser cannot show a PDF in a page")}
      description={formatSize(stat.size)}
    >
      <Button icon={Download} onClick={() => downloadFile(path)}>
        {t("Download")}
      </Button>
    </EmptyState>
  );
}

/** An `img` never runs an SVG's scripts, so this is safe for any source. */
export function ImageView({ src, path, size }: { src: string; path: string; size?: number }): ReactNode {
  const [dimensions, setDimensions] = useState("");
  const [broken, setBroken] = useState<string | null>(null);
  const [actualSize, setActualSize] = useState(false);
  if (broken === src)
    return (
      <EmptyState
        icon={ImageOff}
        title={t("This picture cannot be shown")}
        description={t("The file is damaged, or this browser does not know its format.")}
      />
    );
  return (
    <div className="flex h-full flex-col">
      <div className="flex min-h-0 flex-1 overflow-auto p-4">
        {/* biome-ignore lint/performance/noImgElement: a workspace file, which no optimiser serves */}
        <img
          src={src}
          alt={nameOf(path)}
          onLoad={({ currentTarget }) =>
            setDimensions(`${currentTarget.naturalWidth} × ${currentTarget.naturalHeight}`)
          }
          onError={() => setBroken(src)}
          className={clsx("checkered m-auto", actualSize ? "max-w-none" : "max-h-full object-contain")}
        />
      </div>
      <div className="flex h-8 shrink-0 items-center gap-3 border-t pr-2 pl-3 text-muted text-xs">
        <span>{dimensions}</span>
        <span className="flex-1">{size !== undefined && formatSize(size)}</span>
        <IconButton
          size="sm"
          icon={ZoomIn}
          label={t("Actual size")}
          pressed={actualSize}
          onClick={() => setActualSize(!actualSize)}
        />
        <IconButton size="sm" icon={Download} label={t("Download")} onClick={() => downloadFile(path)} />
      </div>
    </div>
  );
}
