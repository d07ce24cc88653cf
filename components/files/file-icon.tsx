import clsx from "clsx";
import {
  Braces,
  Database,
  File,
  FileArchive,
  FileCode,
  FileCog,
  FileImage,
  FileLock,
  FileSpreadsheet,
  FileTerminal,
  FileText,
  Folder,
  FolderOpen,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import { nameOf } from "@/lib/files";

/** Each row lists extensions, and whole names of files that have none. */
const KINDS: [LucideIcon, string, string][] = [
  [FileCode, "text-accent", "ts tsx mts cts go c h cc cpp hpp cs dart lua css scss less"],
  [FileCode, "text-warning", "js jsx mjs cjs rs swift zig"],
  [FileCode, "text-success", "py pyi ipynb vue kt kts php ex exs"],
  [FileCode, "text-danger", "html htm xml svelte astro java rb scala"],
  [Braces, "text-warning", "json jsonc jsonl"],
  [
    FileCog,
    "text-muted",
    "yml yaml toml ini cfg conf env gitignore gitattributes editorconfig npmrc dockerfile makefile",
  ],
  [FileTerminal, "text-success", "sh bash zsh fish ps1 bat"],
  [FileText, "text-muted", "md mdx txt rst log license"],
  [FileText, "text-danger", "pdf"],
  [FileImage, "text-success", "png jpg jpeg gif webp avif svg ico bmp"],
  [FileSpreadsheet, "text-success", "csv tsv xlsx"],
  [Database, "text-warning", "sql db sqlite"],
  [FileArchive, "text-warning", "zip gz tgz tar xz bz2 7z jar"],
  [FileLock, "text-muted", "lock pem key"],
];

const BY_EXTENSION = new Map(
  KINDS.flatMap(([Icon, color, extensions]) => extensions.split(" ").map((extension) => [extension, { Icon, color }])),
);

interface FileIconProps {
  path: string;
  folder?: boolean;
  open?: boolean;
  className?: string;
}

export function FileIcon({ path, folder, open, className }: FileIconProps): ReactNode {
  const kind = folder ? null : BY_EXTENSION.get(nameOf(path).split(".").at(-1)?.toLowerCase() ?? "");
  const Icon = kind?.Icon ?? (folder ? (open ? FolderOpen : Folder) : File);
  return <Icon className={clsx("size-3.5 shrink-0", kind?.color ?? "text-muted", className)} aria-hidden />;
}
