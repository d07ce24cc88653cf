import { AppError } from "@/lib/errors";
import type { Author } from "@/lib/session/types";

/** `view` reads, `edit` changes files, `run` starts processes and agents, `admin` configures the server. */
export type Right = "view" | "edit" | "run" | "admin";

export interface Actor extends Author {
  can(right: Right, workspaceId: string | null): boolean;
}

/** Whoever holds the server's token. */
export function owner(who: Author = { id: "owner", name: "Owner" }): Actor {
  return { ...who, can: () => true };
}

/** Every call, on every interface, passes through here. */
export function authorize(actor: Actor, right: Right, workspaceId: string | null = null): void {
  if (!actor.can(right, workspaceId)) throw new AppError("forbidden", `You do not have the right to ${right} here.`);
}
