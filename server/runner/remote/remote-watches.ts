import { setTimeout as delay } from "node:timers/promises";
import type { Logger } from "pino";
import { createEmitter } from "@/lib/emitter";
import { AppError } from "@/lib/errors";
import type { Runner } from "../types";
import { type Connection, resultOf } from "./connection";
import type { Supervisor } from "./supervisor";

const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 10_000;

type Watches = Pick<Runner, "watch" | "watchFault" | "onWatchFault">;

/** Watches that outlive their runner: each is set again on the next, and then reports that anything may have changed. */
export function remoteWatches(supervisor: Supervisor, closed: AbortSignal, log: Logger): Watches {
  const faults = createEmitter();
  const followed = new WeakSet<Connection>();
  let fault: string | null = null;
  let retry: Promise<unknown> | undefined;
  let retryMs = FIRST_RETRY_MS;
  let retriedAt = 0;

  function setFault(code: string | null): void {
    if (code === fault) return;
    fault = code;
    faults.emit();
  }

  function followFaults(connection: Connection): void {
    if (followed.has(connection)) return;
    followed.add(connection);
    resultOf(connection.start("watchFault"), setFault).catch(() => setFault(null));
  }

  /** Shared, so that a runner that cannot start is tried once for all watches, and ever less often. */
  function nextTry(): Promise<unknown> {
    if (retry) return retry;
    retryMs = Date.now() - retriedAt > LAST_RETRY_MS ? FIRST_RETRY_MS : Math.min(retryMs * 2, LAST_RETRY_MS);
    retry = delay(retryMs, null, { ref: false }).then(() => {
      retry = undefined;
      retriedAt = Date.now();
    });
    return retry;
  }

  const watch: Runner["watch"] = (folder, listener, options) => {
    let stopped = false;
    let cancel = (): void => {};
    function report(names: string[] | null): void {
      try {
        if (!stopped) listener(names);
      } catch (error) {
        log.error({ err: error }, "A folder listener failed");
      }
    }
    async function attach(connection: Connection, again: boolean): Promise<void> {
      if (stopped) return;
      followFaults(connection);
      const call = connection.start("watch", folder, options);
      cancel = () => call.close();
      if (again) report(null);
      await resultOf(call, report);
    }
    void (async () => {
      for (let again = false; !stopped && !closed.aborted; again = true) {
        const error = await supervisor.use((connection) => attach(connection, again)).catch((error) => error);
        if (stopped || (error instanceof AppError && ["forbidden", "bad_request"].includes(error.code))) return;
        await nextTry();
      }
    })();
    return () => {
      stopped = true;
      cancel();
    };
  };

  return { watch, watchFault: () => fault, onWatchFault: faults.on };
}
