import type { ReactNode } from "react";
import { formatKeys } from "./keys";

export function Kbd({ keys }: { keys: string }): ReactNode {
  return (
    <kbd className="whitespace-nowrap rounded border bg-panel px-1.5 py-px font-sans text-[11px] text-muted">
      {formatKeys(keys)}
    </kbd>
  );
}
