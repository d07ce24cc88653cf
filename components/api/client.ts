import { notifyManager, QueryClient } from "@tanstack/react-query";
import { createTRPCClient, createWSClient, TRPCClientError, wsLink } from "@trpc/client";
import { createTRPCOptionsProxy } from "@trpc/tanstack-react-query";
import { create } from "zustand";
import type { AppRouter } from "@/server/api/routers";
import { currentAuthor } from "./identity";
import { socketUrl } from "./urls";

/** Use as a hook, or read and watch it with `getState` and `subscribe`. */
export const useOnline = create<boolean>(() => true);

const socket = createWSClient({
  url: () => socketUrl("/trpc", { ...currentAuthor() }),
  retryDelayMs: (attempt) => Math.min(attempt * 250, 2000),
  // Notices a connection that went silent without closing.
  keepAlive: { enabled: true, intervalMs: 4000, pongTimeoutMs: 6000 },
});

export const api = createTRPCClient<AppRouter>({ links: [wsLink({ client: socket })] });

/** True if the server answered with an error, false if the call may never have reached it. */
export function wasRefused(error: unknown): boolean {
  return error instanceof TRPCClientError && Boolean(error.data);
}

// By default an answer waits for a timer before it is drawn, and often misses a frame.
notifyManager.setScheduler(queueMicrotask);

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { networkMode: "always", retry: (count, error) => count < 3 && !wasRefused(error) },
    mutations: { networkMode: "always" },
  },
});

export const trpc = createTRPCOptionsProxy<AppRouter>({ client: api, queryClient });

socket.connectionState.subscribe({
  next({ state, error }) {
    if (error) useOnline.setState(false, true);
    if (state === "pending" && !useOnline.getState()) {
      useOnline.setState(true, true);
      void queryClient.invalidateQueries();
    }
  },
});
