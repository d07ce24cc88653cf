type Disposer = () => unknown;

/** Owns what must be released when the server stops, and releases it newest first. */
export class Lifetime {
  readonly #disposers: Disposer[] = [];

  constructor(private readonly onError: (error: unknown) => void) {}

  onClose(dispose: Disposer): void {
    this.#disposers.push(dispose);
  }

  async close(): Promise<void> {
    for (const dispose of this.#disposers.splice(0).reverse()) {
      await Promise.resolve().then(dispose).catch(this.onError);
    }
  }
}
