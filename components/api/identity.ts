import { nanoid } from "nanoid";
import { boot } from "@/components/api/boot";
import type { Author } from "@/lib/session/types";

/** Outside a team, everyone who holds the token is one account, so each browser names itself. The name is a label, not a proof. */
export function currentAuthor(): Author {
  if (boot.team) return boot.me;
  localStorage.authorId ??= nanoid();
  return { id: localStorage.authorId, name: localStorage.authorName || boot.me.name };
}

/** Reloads the page, since each open socket carries the name. */
export function setDisplayName(name: string): void {
  localStorage.authorName = name.trim();
  location.reload();
}
