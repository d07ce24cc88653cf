import pTimeout from "p-timeout";

/** Settles with the work, or rejects as soon as the signal fires. The work itself is not ended. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return pTimeout(work, { milliseconds: Number.POSITIVE_INFINITY, signal });
}

/** Waits for the work, but no longer than `ms`, which may be 0. */
export async function within(ms: number, work: Promise<unknown>): Promise<void> {
  await pTimeout(work, { milliseconds: Math.max(ms, 1), message: false });
}
