import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight, Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { downloadFile } from "@/components/files/raw-url";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { formatSize } from "@/components/ui/format";
import { Callout, Loading } from "@/components/ui/states";
import type { FileStat } from "@/server/runner/types";
import { EncodingMenu } from "./encoding-menu";

const PAGE_BYTES = { binary: 4096, too_large: 64 * 1024 };
const ROW_BYTES = 16;

interface ExcerptViewProps {
  path: string;
  stat: FileStat;
  reason: "binary" | "too_large";
}

/** A file that cannot be edited, a page at a time. */
export function ExcerptView({ path, stat, reason }: ExcerptViewProps): ReactNode {
  const length = PAGE_BYTES[reason];
  const last = Math.max(0, Math.ceil(stat.size / length) - 1);
  const [wanted, setPage] = useState(0);
  const page = Math.min(wanted, last);
  const offset = page * length;
  const { data, error } = useQuery({
    queryKey: ["excerpt", path, offset, length, stat.modifiedAt],
    async queryFn() {
      // The spare bytes complete a character that the page would cut.
      const base64 = await api.documents.excerpt.query({ workspaceId, path, offset, length: length + 3 });
      const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
      if (reason === "binary" || bytes.includes(0)) return hexDump(bytes.subarray(0, length), offset);
      return new TextDecoder().decode(bytes.subarray(characterStart(bytes, 0), characterStart(bytes, length)));
    },
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const size = formatSize(stat.size);
  return (
    <div className="flex h-full flex-col">
      <div className="flex shrink-0 flex-wrap items-center gap-2 border-y bg-panel px-3 py-1.5 text-xs">
        <span className="min-w-40 flex-1">
          {reason === "binary"
            ? t("This is a binary file ({size}).", { size })
            : t("This file is too large to edit ({size}).", { size })}
        </span>
        {reason === "binary" && (
          <EncodingMenu path={path}>
            <Button size="sm">{t("Reopen with encoding")}</Button>
          </EncodingMenu>
        )}
        <Button size="sm" icon={Download} onClick={() => downloadFile(path)}>
          {t("Download")}
        </Button>
      </div>
      {error && (
        <Callout tone="danger" className="m-3">
          {error.message}
        </Callout>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it */}
      <pre key={page} tabIndex={0} className="min-h-0 flex-1 overflow-auto px-4 py-2 font-mono text-xs leading-5">
        {data ?? (!error && <Loading />)}
      </pre>
      {last > 0 && (
        <div className="flex h-8 shrink-0 items-center justify-center gap-1 border-t text-muted text-xs">
          <IconButton
            size="sm"
            icon={ChevronFirst}
            label={t("First page")}
            disabled={page === 0}
            onClick={() => setPage(0)}
          />
          <IconButton
            size="sm"
            icon={ChevronLeft}
            label={t("Previous page")}
            disabled={page === 0}
            onClick={() => setPage(page - 1)}
          />
          <span className="px-2 tabular-nums">{t("Page {page} of {pages}", { page: page + 1, pages: last + 1 })}</span>
          <IconButton
            size="sm"
            icon={ChevronRight}
            label={t("Next page")}
            disabled={page === last}
            onClick={() => setPage(page + 1)}
          />
          <IconButton
            size="sm"
            icon={ChevronLast}
            label={t("Last page")}
            disabled={page === last}
            onClick={() => setPage(Number.POSITIVE_INFINITY)}
          />
        </div>
      )}
    </div>
  );
}

/** The first offset from `at` that is not inside a UTF-8 character. */
function characterStart(bytes: Uint8Array, at: number): number {
  let start = at;
  while (start < at + 3 && (bytes[start] ?? 0) >> 6 === 0b10) start++;
  return start;
}

function hexDump(bytes: Uint8Array, offset: number): string {
  const rows: string[] = [];
  for (let at = 0; at < bytes.length; at += ROW_BYTES) {
    const row = [...bytes.subarray(at, at + ROW_BYTES)];
    const hex = row.map((byte) => byte.toString(16).padStart(2, "0")).join(" ");
    const text = row.map((byte) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : "·")).join("");
    rows.push(`${(offset + at).toString(16).padStart(8, "0")}  ${hex.padEnd(ROW_BYTES * 3)} ${text}`);
  }
  return rows.join("\n");
}
