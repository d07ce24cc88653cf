import { pending } from "@/server/pending";
import type { Deps } from "@/server/services";
import type { Providers } from "./types";

export function createProviders(_deps: Deps<"config">): Providers {
  return pending<Providers>("providers", {access: () => null});
}
