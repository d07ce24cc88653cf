import { ImageOff } from "lucide-react";
import { createContext, type ReactNode, use, useState } from "react";
import { boot, can, workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { openFile } from "@/components/editor/open";
import { rawUrl } from "@/components/files/raw-url";
import { t } from "@/components/i18n";
import { reportError, toast } from "@/components/ui/toast";
import { type FileReference, linkTarget, workspacePath } from "@/lib/markdown/links";

/** The workspace folder that relative paths start from. */
export const LinkFolder = createContext("");

const MAX_CANDIDATES = 50;

export function Link({ href, children }: { href: string; children: ReactNode }): ReactNode {
  const target = linkTarget(href);
  if (!target) return children;
  if (target.kind === "file") return <FileLink reference={target}>{children}</FileLink>;
  return (
    <a href={target.url} title={target.url} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

export function FileLink({ reference, children }: { reference: FileReference; children: ReactNode }): ReactNode {
  const path = workspacePath(reference.path, boot.workspace.root, use(LinkFolder));
  if (path === null || !can("view")) return children;
  return (
    <a
      href={rawUrl(path, { download: "" })}
      title={t("Open {path}", { path })}
      className="file"
      onClick={(event) => {
        event.preventDefault();
        openReference({ ...reference, path }).catch(reportError);
      }}
    >
      {children}
    </a>
  );
}

/** Agents often name a file without its folders, so the one file whose path ends that way is as good. */
async function openReference({ path, line, column }: FileReference): Promise<void> {
  const found = await api.files.find.query({ workspaceId, query: path, limit: MAX_CANDIDATES });
  const matches = found.map((file) => file.path).filter((other) => other === path || other.endsWith(`/${path}`));
  if (matches.length > 1 && !matches.includes(path)) {
    toast(t("Several files are named {path}", { path }), { description: matches.slice(0, 5).join(", ") });
    return;
  }
  // Ignored files are not in the index, so no match does not mean no file.
  openFile(matches.includes(path) ? path : (matches[0] ?? path), { line, column });
}

/** Only pictures in the workspace are loaded. Fetching any other address would tell its host what was written. */
export function Picture({ src, alt, inLink }: { src: string; alt: string; inLink: boolean }): ReactNode {
  const folder = use(LinkFolder);
  const [failed, setFailed] = useState<string | null>(null);
  const target = linkTarget(src);
  const path = target?.kind === "file" ? workspacePath(target.path, boot.workspace.root, folder) : null;
  if (path !== null && can("view") && failed !== src) {
    // biome-ignore lint/performance/noImgElement: a static export has no image optimiser
    return <img src={rawUrl(path)} alt={alt} loading="lazy" onError={() => setFailed(src)} />;
  }
  const label = (
    <>
      <ImageOff className="mr-1 inline size-3.5 align-[-2px]" aria-hidden />
      {alt || t("Image")}
    </>
  );
  return inLink ? label : <Link href={src}>{label}</Link>;
}
