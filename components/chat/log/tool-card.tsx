import clsx from "clsx";
import {
  FileInput,
  FileText,
  Globe,
  Lightbulb,
  type LucideIcon,
  Pencil,
  Search,
  SquareTerminal,
  Trash2,
  Wrench,
} from "lucide-react";
import type { ReactNode } from "react";
import { openFile } from "@/components/editor/open";
import { t } from "@/components/i18n";
import { sessionToolTitle } from "@/components/sub-agents/tool-titles";
import { Spinner } from "@/components/ui/states";
import type { Clipped, FileLocation, ToolKind, ToolPart } from "@/lib/session/types";
import { DiffList } from "./diff-view";
import { Disclosure } from "./disclosure";
import { useExpanded } from "./expanded";
import { OutputView } from "./output-view";

const ICONS: Record<ToolKind, LucideIcon> = {
  read: FileText,
  edit: Pencil,
  delete: Trash2,
  move: FileInput,
  search: Search,
  execute: SquareTerminal,
  think: Lightbulb,
  fetch: Globe,
  other: Wrench,
};

const MAX_LOCATIONS = 10;
const DIFF_PREVIEW_LINES = 12;

export function ToolCard({ rowKey, tool }: { rowKey: string; tool: ToolPart }): ReactNode {
  const { title, kind, status, input, output, diffs, locations } = tool;
  const active = status === "pending" || status === "running";
  const hasOutput = output !== null && output.size > 0;
  const showsDiffs = diffs.length > 0 && status !== "failed" && status !== "cancelled";
  // Changes and a running command's output are what people came to see. The rest stays folded.
  const streaming = hasOutput && active && kind === "execute";
  const [expanded, toggle] = useExpanded(rowKey, showsDiffs || streaming);
  const hasDetails = showsDiffs || hasOutput || input !== null || locations.length > 0;
  const Icon = ICONS[kind];
  return (
    // biome-ignore lint/a11y/useSemanticElements: it groups no form fields
    <div role="group" aria-label={sessionToolTitle(title) ?? title} aria-busy={active}>
      <Disclosure
        icon={active ? <Spinner className="text-accent" /> : <Icon aria-hidden />}
        expanded={expanded}
        onToggle={hasDetails ? toggle : undefined}
      >
        <span title={title} className={clsx("truncate", kind === "execute" && "font-mono text-xs")}>
          {sessionToolTitle(title) ?? title}
        </span>
        {status === "failed" && <span className="shrink-0 text-danger text-xs">{t("Failed")}</span>}
        {status === "cancelled" && <span className="shrink-0 text-faint text-xs">{t("Cancelled")}</span>}
      </Disclosure>
      {status === "failed" && hasOutput && !expanded && kind !== "execute" && (
        <p className="truncate pb-1 pl-5.5 text-faint text-xs">{output.text.trim().split("\n", 1)}</p>
      )}
      {expanded && hasDetails && (
        <div className="grid grid-cols-1 gap-1.5 pt-0.5 pb-2">
          {showsDiffs ? (
            <DiffList rowKey={rowKey} diffs={diffs} previewLines={DIFF_PREVIEW_LINES} />
          ) : (
            <>
              {status !== "failed" && <Locations locations={locations} />}
              <div className="divide-y overflow-hidden rounded-lg border bg-panel empty:hidden">
                {input && !streaming && <OutputView label={t("Input")} content={indented(input)} />}
                {hasOutput && <OutputView label={t("Output")} content={output} follow={active} />}
              </div>
            </>
          )}
        </div>
      )}
    </div>
  );
}

function indented(input: Clipped): Clipped {
  try {
    return { ...input, text: JSON.stringify(JSON.parse(input.text), null, 2) };
  } catch {
    return input;
  }
}

function Locations({ locations }: { locations: FileLocation[] }): ReactNode {
  const inWorkspace = locations.filter(({ path }) => path && !path.startsWith("/")).slice(0, MAX_LOCATIONS);
  if (inWorkspace.length === 0) return null;
  return (
    <div className="flex flex-wrap gap-x-3 gap-y-1 text-xs">
      {inWorkspace.map(({ path, line }) => (
        <button
          key={`${path}:${line}`}
          type="button"
          onClick={() => openFile(path, { line })}
          className="max-w-full truncate font-mono text-accent hover:underline"
        >
          {line ? `${path}:${line}` : path}
        </button>
      ))}
    </div>
  );
}
