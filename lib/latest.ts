/**
 * Yields `read()` now and after each change. Changes that come while the reader is busy become one,
 * so a slow viewer holds no backlog.
 */
export async function* latest<T>(
  read: () => T | Promise<T>,
  onChange: (listener: () => void) => () => void,
  signal: AbortSignal | undefined,
): AsyncGenerator<T> {
  let changed = true;
  let wake = (): void => {};
  const notify = (): void => {
    changed = true;
    wake();
  };
  const stop = onChange(notify);
  signal?.addEventListener("abort", notify, { once: true });
  try {
    while (!signal?.aborted) {
      if (changed) {
        changed = false;
        yield await read();
      } else {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    }
  } finally {
    stop();
    signal?.removeEventListener("abort", notify);
  }
}
