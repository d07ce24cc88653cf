/** A browser's `localStorage`, in memory. Its own keys are the stored ones. */
export function createStorage(): Storage {
  return Object.create({
    getItem(key) {
      return this[key] ?? null;
    },
    setItem(key, value) {
      this[key] = value;
    },
    removeItem(key) {
      delete this[key];
    },
  });
}
