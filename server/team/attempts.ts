import { AppError } from "@/lib/errors";

const WINDOW_MS = 5 * 60 * 1000;
/** Wrong passwords in one window. The first is the lowest, so that a stranger cannot easily lock a person out. */
export const MAX_FAILURES = { accountFromAddress: 5, account: 30, address: 50 };

export class TooManyAttempts extends AppError {
  constructor(readonly seconds: number) {
    super("forbidden", `Too many wrong passwords. Try again in ${Math.ceil(seconds / 60)} min.`);
  }
}

/** Slows down the guessing of passwords. */
export class Attempts {
  /** In the order in which they end. */
  readonly #windows = new Map<string, { count: number; endsAt: number }>();

  /** An attempt counts from its start, so that many at once cannot pass the limit. One that succeeds is taken back. */
  async limit<T>(email: string, address: string, attempt: () => Promise<T>): Promise<T> {
    const now = Date.now();
    for (const [key, { endsAt }] of this.#windows) {
      if (endsAt > now) break;
      this.#windows.delete(key);
    }
    const counters = Object.entries({
      [`both ${address} ${email}`]: MAX_FAILURES.accountFromAddress,
      [`account ${email}`]: MAX_FAILURES.account,
      [`address ${address}`]: MAX_FAILURES.address,
    }).map(([key, max]) => ({ key, max, window: this.#windows.get(key) ?? { count: 0, endsAt: now + WINDOW_MS } }));
    const full = counters.find(({ max, window }) => window.count >= max);
    if (full) throw new TooManyAttempts(Math.ceil((full.window.endsAt - now) / 1000));
    for (const { key, window } of counters) {
      window.count++;
      this.#windows.set(key, window);
    }
    const result = await attempt();
    for (const { window } of counters) window.count--;
    return result;
  }
}
