/** Runs tasks with the same key one after another, and others side by side. A failure holds up nothing. */
export class KeyedQueue {
  /** The end of each key's last task. A key is dropped once it has none. */
  readonly #ends = new Map<string, Promise<void>>();

  add<T>(key: string, task: () => Promise<T>): Promise<T> {
    const result = (this.#ends.get(key) ?? Promise.resolve()).then(task);
    const release = (): void => {
      if (this.#ends.get(key) === end) this.#ends.delete(key);
    };
    const end = result.then(release, release);
    this.#ends.set(key, end);
    return result;
  }

  isBusy(key: string): boolean {
    return this.#ends.has(key);
  }

  /** Resolves when the tasks added so far have ended, however they ended. */
  async settled(): Promise<void> {
    await Promise.all(this.#ends.values());
  }
}
