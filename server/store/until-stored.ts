import { setTimeout as delay } from "node:timers/promises";

const FIRST_WAIT_MS = 50;
const MAX_WAIT_MS = 1000;

/**
 * Repeats a write until the database takes it, and rejects with its error only once `giveUp` has fired. A commit that
 * reported a failure may still have happened, so the write must do no harm when it runs twice.
 */
export async function untilStored<T>(write: (attempt: number) => Promise<T>, giveUp: AbortSignal): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await write(attempt);
    } catch (error) {
      if (giveUp.aborted) throw error;
      await delay(Math.min(FIRST_WAIT_MS * 2 ** attempt, MAX_WAIT_MS));
    }
  }
}
