/** A hidden tab has no frames. */
const LONGEST_WAIT_MS = 100;

/**
 * Hands an item on at once, and those that follow it together with the next frame. However slowly the page draws,
 * it then never falls behind a fast stream.
 */
export function batchByFrame<T>(handle: (batch: T[]) => void): { add(item: T): void; cancel(): void } {
  let held: T[] = [];
  let cancelWait: (() => void) | null = null;

  function flush(): void {
    cancelWait?.();
    cancelWait = null;
    if (held.length === 0) return;
    const batch = held;
    held = [];
    const frame = requestAnimationFrame(flush);
    const timer = setTimeout(flush, LONGEST_WAIT_MS);
    cancelWait = () => {
      cancelAnimationFrame(frame);
      clearTimeout(timer);
    };
    handle(batch);
  }

  return {
    add(item) {
      held.push(item);
      if (!cancelWait) flush();
    },
    cancel() {
      held = [];
      flush();
    },
  };
}
