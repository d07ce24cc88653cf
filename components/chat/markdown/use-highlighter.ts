import { type ReactNode, useEffect } from "react";
import { create } from "zustand";

type Highlight = (code: string, language: string) => ReactNode;

/** Highlighting runs on the main thread, so longer code stays plain. */
const MAX_HIGHLIGHTED_CHARS = 30_000;

const plain: Highlight = (code) => code;
const useLoaded = create<{ highlight: Highlight }>(() => ({ highlight: plain }));

/** A function that colours code. It leaves it plain when that is not wanted, and until the highlighter has loaded. */
export function useHighlighter(wanted: boolean, size: number): Highlight {
  const on = wanted && size <= MAX_HIGHLIGHTED_CHARS;
  useEffect(() => {
    if (!on) return;
    // Offline, the code stays plain and the next block tries again.
    import("./highlighter").then(
      ({ highlight }) => useLoaded.setState({ highlight }),
      () => {},
    );
  }, [on]);
  return useLoaded(({ highlight }) => (on ? highlight : plain));
}
