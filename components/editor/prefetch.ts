import { useEffect } from "react";
import { mediaKind } from "./file-kinds";

/** A file that stays chosen this long is likely to be opened. */
const REST_MS = 120;

/** Keeps ready the text of a file that is about to be opened. The only choice needs no rest. */
export function usePrefetchedFile(path: string | undefined, isOnlyChoice: boolean): void {
  useEffect(() => {
    if (path === undefined || mediaKind(path)) return;
    let held: Promise<{ release(): void } | null> | undefined;
    const timer = setTimeout(
      () => {
        // Opening the file tries again, and shows the failure.
        held = import("./models").then(({ retainModel }) => retainModel(path)).catch(() => null);
      },
      isOnlyChoice ? 0 : REST_MS,
    );
    return () => {
      clearTimeout(timer);
      void held?.then((model) => model?.release());
    };
  }, [path, isOnlyChoice]);
}
