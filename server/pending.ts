export function pending<T extends object>(name: string, ready: Partial<T> = {}): T {
  return new Proxy(ready as T, {
    get: (target, key) =>
      key in target || key === "then"
        ? Reflect.get(target, key)
        : () => {
            throw new Error(`${name}.${String(key)} is not built yet`);
          },
  });
}
