import { newToken } from "@/server/digest";

const MAX_PASSES = 1000;

/** Random secrets that expire, each standing for a value. */
export class Passes<Value> {
  readonly #issued = new Map<string, { value: Value; expiresAt: number }>();

  constructor(private readonly lifetimeMs: number) {}

  issue(value: Value): string {
    for (const [secret, { expiresAt }] of this.#issued) {
      if (expiresAt > Date.now() && this.#issued.size < MAX_PASSES) break;
      this.#issued.delete(secret);
    }
    const secret = newToken();
    this.#issued.set(secret, { value, expiresAt: Date.now() + this.lifetimeMs });
    return secret;
  }

  get(secret: string): Value | undefined {
    const pass = this.#issued.get(secret);
    return pass && pass.expiresAt > Date.now() ? pass.value : undefined;
  }

  /** Like `get`, but it works once. */
  redeem(secret: string): Value | undefined {
    const value = this.get(secret);
    this.#issued.delete(secret);
    return value;
  }
}
