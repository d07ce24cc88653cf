import { latest } from "@/lib/latest";
import { procedure, router } from "../trpc";

export const storeRouter = router({
  /** Whether the server can reach its database, now and at each change. */
  reachable: procedure("watch").subscription(({ ctx: { services }, signal }) =>
    latest(services.store.isReachable, services.store.onReachableChange, signal),
  ),
});
