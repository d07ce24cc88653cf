import clsx from "clsx";
import { ChevronDown, ChevronRight, Replace, X } from "lucide-react";
import { type KeyboardEvent, type MouseEvent, type ReactNode, type Ref, useId, useMemo, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { openFile } from "@/components/editor/open";
import { t } from "@/components/i18n";
import { PathLabel } from "@/components/palette/option-list";
import { IconButton } from "@/components/ui/button";
import { Badge } from "@/components/ui/states";
import type { FileMatches, Match } from "@/lib/search/matches";
import { openSearch, useSearchForm } from "./form";
import { replace, useCanReplace } from "./replace";
import { dismiss, matchKey, setCollapsed, useResults } from "./results";

const ROW_HEIGHT = 24;
/** The sidebar is narrow, and the match must stay in view. */
const LEAD_CHARS = 14;

/** A file's heading, or one of its matches. */
interface Row {
  file: FileMatches;
  match?: Match;
}

const open = ({ file, match }: Row, focus: boolean): void =>
  openFile(file.path, { line: match?.line, column: match && match.start + 1, length: match?.text.length, focus });
const replaceRow = ({ file, match }: Row) => replace([match ? { path: file.path, matches: [match] } : file]);
const dismissRow = ({ file, match }: Row): void => dismiss(file.path, match && [match]);

export function ResultTree({ ref }: { ref: Ref<HTMLDivElement> }): ReactNode {
  const { files, collapsed } = useResults();
  const replacing = useSearchForm((form) => form.replacing);
  const canReplace = useCanReplace();
  const rows = useMemo(
    () =>
      files.flatMap((file): Row[] => [
        { file },
        ...(collapsed.has(file.path) ? [] : file.matches.map((match) => ({ file, match }))),
      ]),
    [files, collapsed],
  );
  const list = useRef<VirtualizerHandle>(null);
  const id = useId();
  const [wanted, setWanted] = useState(0);
  const active = Math.max(0, Math.min(wanted, rows.length - 1));

  function moveTo(index: number): void {
    const next = Math.max(0, Math.min(index, rows.length - 1));
    setWanted(next);
    list.current?.scrollToIndex(next, { align: "nearest" });
  }

  function activate(row: Row, focus: boolean): void {
    if (row.match) open(row, focus);
    else setCollapsed([row.file.path], !collapsed.has(row.file.path));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const row = rows[active];
    if (!row) return;
    const page = Math.floor((list.current?.viewportSize ?? 0) / ROW_HEIGHT);
    const actions: Record<string, () => unknown> = {
      ArrowDown: () => moveTo(active + 1),
      ArrowUp: () => (active === 0 ? openSearch() : moveTo(active - 1)),
      PageDown: () => moveTo(active + page),
      PageUp: () => moveTo(active - page),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length),
      ArrowLeft: () =>
        row.match ? moveTo(rows.findIndex(({ file }) => file === row.file)) : setCollapsed([row.file.path], true),
      ArrowRight: () => setCollapsed([row.file.path], false),
      Enter: () => activate(row, true),
      Space: () => activate(row, false),
      Delete: () => dismissRow(row),
      Backspace: () => dismissRow(row),
      Escape: () => openSearch(),
    };
    if ((event.ctrlKey || event.metaKey) && event.shiftKey && canReplace) actions.Digit1 = () => replaceRow(row);
    const action = actions[event.key] ?? actions[event.code];
    if (!action) return;
    event.preventDefault();
    action();
  }

  const onButton = (action: () => unknown) => (event: MouseEvent) => {
    event.stopPropagation();
    action();
  };

  return (
    <div
      ref={ref}
      role="tree"
      tabIndex={0}
      aria-label={t("Search results")}
      aria-activedescendant={`${id}-${active}`}
      onKeyDown={onKeyDown}
      className="group/tree min-h-0 flex-1 overflow-y-auto px-1 outline-none"
    >
      <Virtualizer ref={list} data={rows} itemSize={ROW_HEIGHT} keepMounted={[active]}>
        {(row, index) => {
          const { file, match } = row;
          const expanded = !collapsed.has(file.path);
          return (
            // biome-ignore lint/a11y: the tree takes the focus and the keys
            <div
              key={match ? matchKey(file.path, match) : file.path}
              id={`${id}-${index}`}
              role="treeitem"
              aria-level={match ? 2 : 1}
              aria-expanded={match ? undefined : expanded}
              aria-selected={index === active}
              title={match ? describeLine(match) : file.path}
              onClick={({ detail }) => {
                setWanted(index);
                activate(row, detail > 1);
              }}
              className={clsx(
                "group flex h-6 pointer-coarse:h-8 cursor-pointer select-none items-center gap-1.5 rounded pr-1 hover:bg-hover",
                match ? "pl-6" : "pl-1",
                index === active && "group-focus/tree:bg-selected",
              )}
            >
              {match ? <MatchLine match={match} /> : <FileLine file={file} expanded={expanded} />}
              {/* biome-ignore lint/a11y/noStaticElementInteractions: it only keeps the focus in the tree */}
              <span
                onMouseDown={(event) => event.preventDefault()}
                className={clsx("hidden shrink-0 group-hover:flex", index === active && "group-focus/tree:flex")}
              >
                {replacing && (
                  <IconButton
                    size="sm"
                    tabIndex={-1}
                    icon={Replace}
                    label={match ? t("Replace this") : t("Replace in this file")}
                    keys="$mod+Shift+Digit1"
                    disabled={!canReplace}
                    onClick={onButton(() => replaceRow(row))}
                  />
                )}
                <IconButton
                  size="sm"
                  tabIndex={-1}
                  icon={X}
                  label={t("Dismiss")}
                  keys="Delete"
                  onClick={onButton(() => dismissRow(row))}
                />
              </span>
            </div>
          );
        }}
      </Virtualizer>
    </div>
  );
}

/** More of the line than a row has room for, and under it what the line will become. */
function describeLine({ line, before, text, after, replacement }: Match): string {
  const versions = replacement === undefined ? [text] : [text, replacement];
  return versions.map((version) => `${line}: ${(before + version + after).trim()}`).join("\n");
}

function FileLine({ file, expanded }: { file: FileMatches; expanded: boolean }): ReactNode {
  const Chevron = expanded ? ChevronDown : ChevronRight;
  return (
    <>
      <Chevron className="size-3.5 shrink-0 text-faint" aria-hidden />
      <PathLabel path={file.path} kind="file" indexes={[]} /> <Badge>{file.matches.length}</Badge>
    </>
  );
}

function MatchLine({ match: { before, text, after, replacement } }: { match: Match }): ReactNode {
  const lead = [...before.trimStart()];
  const cut = lead.length > LEAD_CHARS;
  // The rest of a word that was cut in two is only noise.
  const partWord = cut && /\w/.test(lead.at(-LEAD_CHARS - 1) ?? "") ? /^\w+(?=\W)/ : "";
  return (
    <span className="min-w-0 flex-1 overflow-hidden text-ellipsis whitespace-pre text-muted">
      {cut && "…"}
      {lead.slice(-LEAD_CHARS).join("").replace(partWord, "")}
      {replacement === undefined ? (
        <mark className="rounded-xs bg-warning/20 text-fg">{text}</mark>
      ) : (
        <>
          <del className="rounded-xs bg-danger-soft text-danger">{text}</del>
          <ins className="rounded-xs bg-success-soft text-success no-underline">
            {replacement.replaceAll("\n", "↵")}
          </ins>
        </>
      )}
      {after}
    </span>
  );
}
