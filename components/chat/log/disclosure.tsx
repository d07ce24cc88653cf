import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";

interface DisclosureProps {
  icon: ReactNode;
  expanded: boolean;
  /** Absent when there is nothing to open. */
  onToggle?(): void;
  children: ReactNode;
}

const LINE = "flex h-7 w-full min-w-0 items-center gap-2 rounded-md text-left text-muted";

/** One quiet line for a step of the agent's work, which opens to show more. */
export function Disclosure({ icon, expanded, onToggle, children }: DisclosureProps): ReactNode {
  const content = (
    <>
      <span className="flex shrink-0 text-faint [&_svg]:size-3.5">{icon}</span>
      {children}
    </>
  );
  if (!onToggle) return <div className={LINE}>{content}</div>;
  return (
    <button type="button" aria-expanded={expanded} onClick={onToggle} className={clsx(LINE, "group hover:text-fg")}>
      {content}
      <ChevronRight
        aria-hidden
        className={clsx(
          "size-3.5 shrink-0 text-faint transition-transform",
          expanded
            ? "rotate-90"
            : "opacity-0 pointer-coarse:opacity-100 group-hover:opacity-100 group-focus-visible:opacity-100",
        )}
      />
    </button>
  );
}
