import { pending } from "@/server/pending";
import type { Deps } from "@/server/services";
export type Uploads = object;

export function createUploads(_deps: Deps<"config">): Uploads {
  return pending<Uploads>("uploads", {});
}
