import { type ReactNode, type RefObject, useEffect, useRef, useState } from "react";
import { t } from "@/components/i18n";
import { loadEarlierTurns } from "@/components/session/store";
import { Spinner } from "@/components/ui/states";

/** It doubles as the conversation's top margin, so nothing moves when the last page arrives. */
export const EARLIER_TURNS_HEIGHT = 16;

const LOAD_AHEAD_PX = 800;
/** Lets the conversation reach its end before its start is judged to be in sight. */
const SETTLE_MS = 100;

interface EarlierTurnsProps {
  scroller: RefObject<HTMLElement | null>;
  /** The index of the first turn that is loaded. */
  before: number;
}

/** Fetches earlier turns for as long as it is near the viewport. */
export function EarlierTurns({ scroller, before }: EarlierTurnsProps): ReactNode {
  const marker = useRef<HTMLDivElement>(null);
  const [near, setNear] = useState(false);
  const [state, setState] = useState<"idle" | "loading" | "failed">("idle");

  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setNear(entries.at(-1)?.isIntersecting ?? false), {
      root: scroller.current,
      rootMargin: `${LOAD_AHEAD_PX}px`,
    });
    if (marker.current) observer.observe(marker.current);
    return () => observer.disconnect();
  }, [scroller]);

  useEffect(() => {
    if (!near || before === 0 || state !== "idle") return;
    const timer = setTimeout(() => {
      setState("loading");
      loadEarlierTurns().then(
        () => setState("idle"),
        () => setState("failed"),
      );
    }, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [near, before, state]);

  return (
    <div ref={marker} style={{ height: EARLIER_TURNS_HEIGHT }} className="flex justify-center pt-1 text-faint text-xs">
      {state === "failed" ? (
        <button type="button" className="relative z-10 text-accent" onClick={() => setState("idle")}>
          {t("Load earlier turns")}
        </button>
      ) : (
        before > 0 && <Spinner />
      )}
    </div>
  );
}
