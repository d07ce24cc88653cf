import { latest } from "./latest";

/** Each change costs a message for each viewer, so a viewer rests after one for longer the more there are. */
const REST_MS_PER_VIEWER = 20;
const MAX_REST_MS = 2000;

/** How a keyed collection has changed. A null value takes its key out. */
export interface Delta<T> {
  /** The first of a subscription: it replaces whatever was known. */
  reset: boolean;
  changes: [key: string, value: T | null][];
}

/** A keyed collection as one viewer sees it. */
export interface View<T> {
  keys(): Iterable<string>;
  /** Null if the key is gone or hidden. It runs for every viewer at each change, so it must be quick to say so. */
  read(key: string): T | null;
  onChange(listener: (key: string) => void): () => void;
  same(a: T, b: T): boolean;
  /** About how many others follow the same changes. `shown` is how many keys this viewer has. */
  others(shown: number): number;
}

export function applyDelta<T>(known: Map<string, T>, { reset, changes }: Delta<T>): T[] {
  if (reset) known.clear();
  for (const [key, value] of changes) {
    if (value === null) known.delete(key);
    else known.set(key, value);
  }
  return [...known.values()];
}

/**
 * Yields the whole view, then what changes in it. A change that the viewer cannot see wakes nothing, so not even its
 * time is given away. A slow viewer holds at most one pending value for each key.
 */
export async function* deltasOf<T>(view: View<T>, signal: AbortSignal | undefined): AsyncGenerator<Delta<T>> {
  const shown = new Map<string, T>();
  const pending = new Map<string, T | null>();
  let reset = true;

  function look(key: string): boolean {
    const value = view.read(key);
    const before = shown.get(key) ?? null;
    if (value === before || (value !== null && before !== null && view.same(value, before))) return false;
    if (value === null) shown.delete(key);
    else shown.set(key, value);
    pending.set(key, value);
    return true;
  }

  function take(): Delta<T> {
    if (reset) for (const key of view.keys()) look(key);
    const delta = { reset, changes: [...pending] };
    reset = false;
    pending.clear();
    return delta;
  }

  for await (const delta of latest(take, (wake) => view.onChange((key) => look(key) && wake()), signal)) {
    yield delta;
    const restMs = Math.min(view.others(shown.size) * REST_MS_PER_VIEWER, MAX_REST_MS);
    if (restMs > 0) await new Promise((resolve) => setTimeout(resolve, restMs));
  }
}
