import clsx from "clsx";
import type { ReactNode } from "react";
import { PathLabel } from "@/components/palette/option-list";
import { moveFocusByArrows } from "@/components/ui/keys";

interface ChangeRowProps {
  path: string;
  selected: boolean;
  onOpen(): void;
  /** Buttons that show on hover or focus, and always on a touch screen. */
  actions: ReactNode;
  /** What the change is, at the end of the row. */
  children: ReactNode;
}

/** A changed file in a sidebar list. Up and Down move between the rows. */
export function ChangeRow({ path, selected, onOpen, actions, children }: ChangeRowProps): ReactNode {
  return (
    <div
      className={clsx(
        "group mx-1 flex h-7 pointer-coarse:h-10 items-center gap-1 rounded-md pr-2",
        selected ? "bg-selected" : "hover:bg-hover",
      )}
    >
      <button
        type="button"
        data-change-row
        title={path}
        aria-label={path}
        aria-current={selected}
        onClick={onOpen}
        onKeyDown={(event) => moveFocusByArrows(event, () => document.querySelectorAll("[data-change-row]"))}
        className="flex h-full min-w-0 flex-1 items-center gap-1.5 rounded-md pl-2 text-left"
      >
        <PathLabel path={path.replace(/\/$/, "")} kind={path.endsWith("/") ? "folder" : "file"} indexes={[]} />
      </button>
      <div className="hidden pointer-coarse:flex shrink-0 group-focus-within:flex group-hover:flex">{actions}</div>
      {children}
    </div>
  );
}

/** The title of a group of rows, with its count and its actions. */
export function GroupHeader({
  title,
  count,
  children,
}: {
  title: string;
  count: number;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="flex h-8 shrink-0 items-center gap-0.5 pr-2 pl-3">
      <h3 className="mr-auto truncate font-medium text-xs">
        {title} <span className="ml-1 font-normal text-muted tabular-nums">{count}</span>
      </h3>
      {children}
    </div>
  );
}
