import clsx from "clsx";
import { type KeyboardEvent, memo, type ReactNode, useEffect, useState } from "react";
import { FileIcon } from "@/components/files/file-icon";
import type { PathMatch } from "@/server/runner/types";

export interface Option {
  key: string;
  content: ReactNode;
  /** The file that picking it opens. */
  file?: string;
  pick(): void;
}

/** The highlighted option of a list that a text box drives. It returns to the top when `query` changes. */
export function useHighlight(query: string | undefined, count: number) {
  const [moved, setMoved] = useState({ query, index: 0 });
  if (moved.query !== query) setMoved({ query, index: 0 });
  const index = moved.index < count ? moved.index : 0;
  const moveTo = (next: number): void => setMoved({ query, index: next });
  return {
    index,
    moveTo,
    /** True if the key was an arrow, which it has then handled. */
    onKeyDown(event: KeyboardEvent): boolean {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step || count === 0) return false;
      event.preventDefault();
      moveTo((index + step + count) % count);
      return true;
    },
  };
}

export function optionId(listId: string, index: number): string {
  return `${listId}-${index}`;
}

interface OptionListProps {
  id: string;
  label: string;
  options: Option[];
  highlight: { index: number; moveTo(index: number): void };
  className?: string;
}

/** The focus stays in the text box, which names the highlighted option with `aria-activedescendant`. */
export function OptionList({ id, label, options, highlight, className }: OptionListProps): ReactNode {
  const activeId = optionId(id, highlight.index);
  useEffect(() => {
    document.getElementById(activeId)?.scrollIntoView({ block: "nearest" });
  }, [activeId]);
  return (
    <div
      id={id}
      role="listbox"
      aria-label={label}
      tabIndex={0}
      onMouseDown={(event) => event.preventDefault()}
      className={clsx("scroll-py-1 overflow-y-auto p-1", className)}
    >
      {options.map(({ key, content, pick }, index) => (
        // biome-ignore lint/a11y: the text box takes the focus and the keys
        <div
          key={key}
          id={optionId(id, index)}
          role="option"
          aria-selected={index === highlight.index}
          onPointerMove={() => index !== highlight.index && highlight.moveTo(index)}
          onClick={pick}
          className="flex h-7.5 pointer-coarse:h-10 cursor-pointer items-center gap-2 rounded-md px-2 aria-selected:bg-selected"
        >
          {content}
        </div>
      ))}
    </div>
  );
}

/** Text with the matched characters picked out. `indexes` count from `offset` characters before it. */
export function Matched({
  text,
  indexes,
  offset = 0,
}: {
  text: string;
  indexes: readonly number[];
  offset?: number;
}): ReactNode {
  const hits = new Set(indexes);
  const runs: { start: number; text: string; hit: boolean }[] = [];
  let start = offset;
  for (const character of text) {
    const last = runs.at(-1);
    const hit = hits.has(start);
    if (last?.hit === hit) last.text += character;
    else runs.push({ start, text: character, hit });
    start += character.length;
  }
  return runs.map((run) =>
    run.hit ? (
      <b key={run.start} className="font-semibold text-accent">
        {run.text}
      </b>
    ) : (
      run.text
    ),
  );
}

/** A name, then its folder. */
export const PathLabel = memo(function PathLabel({ path, kind, indexes }: PathMatch): ReactNode {
  const nameStart = path.lastIndexOf("/") + 1;
  return (
    <>
      <FileIcon path={path} folder={kind === "folder"} />
      <span className="truncate">
        <Matched text={path.slice(nameStart)} indexes={indexes} offset={nameStart} />
      </span>{" "}
      <span className="min-w-0 flex-1 truncate text-muted text-xs">
        <Matched text={path.slice(0, Math.max(0, nameStart - 1))} indexes={indexes} />
      </span>
    </>
  );
});
