import { pending } from "@/server/pending";
import type { Deps } from "@/server/services";

/** Encrypts what is kept in settings but must not be readable in the database. */
export interface Secrets {
  seal(plain: string): string;
  open(sealed: string): string;
}

export function createSecrets(_deps: Deps<"config">): Secrets {
  return pending("secrets");
}
