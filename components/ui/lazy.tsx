import { type ComponentType, type ReactNode, useEffect, useState } from "react";
import { Loading } from "./states";

export type LazyComponent<Props> = ComponentType<Props> & { preload(): Promise<unknown> };

/** Like `React.lazy`, without Suspense, which holds a fallback on screen for 300 ms however fast the code arrives. */
export function lazyComponent<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  fallback: ReactNode = <Loading />,
): LazyComponent<Props> {
  let Loaded: ComponentType<Props> | null = null;
  const preload = async (): Promise<void> => {
    Loaded ??= await load();
  };
  // biome-ignore lint/correctness/noComponentHookFactories: callers make each one once, at module level
  function Lazy(props: Props): ReactNode {
    const [, settle] = useState(false);
    const waiting = Loaded === null;
    useEffect(() => {
      if (!waiting) return;
      preload().then(
        () => settle(true),
        (error: unknown) =>
          settle(() => {
            throw error;
          }),
      );
    }, [waiting]);
    return Loaded ? <Loaded {...props} /> : fallback;
  }
  return Object.assign(Lazy, { preload });
}
