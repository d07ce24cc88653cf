import { AppError } from "@/lib/errors";
import type { Author } from "@/lib/session/types";
import type { Right } from "@/lib/team";

export type { Right };

/** What a call asks for, and of what. Each procedure and route declares one, and a test holds it to that. */
export interface Rule {
  right: Right;
  scope: "server" | "workspace" | "session";
}

export interface Actor extends Author {
  /** It came by a share link, which may give it a session outside its own workspaces. */
  hasLink?: boolean;
  /** As things stand now. Over the server as a whole, every account has `view`, and a link's guest only `watch`. */
  can(right: Right, workspaceId: string | null, sessionId?: string): boolean;
  /** Calls `cut` when the sign-in, key or link behind this actor ends, or its roles change. Returns how to let go. */
  hold(cut: () => void): () => void;
}

/** Whoever holds a one-person server's token. */
export function owner(who: Author = { id: "owner", name: "Owner" }): Actor {
  return { ...who, can: () => true, hold: () => () => {} };
}

const REFUSALS: Record<Right, string> = {
  watch: "You do not have access to this session.",
  talk: "You can watch this session, but not take part in it.",
  view: "You do not have access to this workspace.",
  edit: "You do not have the right to change anything in this workspace.",
  run: "You do not have the right to run anything in this workspace.",
  manage: "Only an owner of this workspace can do this.",
  admin: "Only an admin can do this.",
};

/** Every call, on every interface, passes through here. */
export function authorize(actor: Actor, right: Right, workspaceId: string | null = null, sessionId?: string): void {
  if (!actor.can(right, workspaceId, sessionId)) throw new AppError("forbidden", REFUSALS[right]);
}
