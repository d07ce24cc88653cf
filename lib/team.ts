import type { Author } from "./session/types";

/**
 * `watch` reads one conversation and `talk` takes part in it. In a workspace, `view` reads, `edit` changes files, `run`
 * starts processes and agents, and `manage` chooses the members. `admin` configures the server.
 */
export const RIGHTS = ["watch", "talk", "view", "edit", "run", "manage", "admin"] as const;
export type Right = (typeof RIGHTS)[number];

export const ROLES = ["owner", "editor", "viewer"] as const;
export type Role = (typeof ROLES)[number];

export const SHARE_KINDS = ["watch", "talk"] as const;
export type ShareKind = (typeof SHARE_KINDS)[number];

/** The query parameter that carries a share link's token, on the page and on each of its requests. */
export const SHARE_PARAMETER = "share";

export const MIN_PASSWORD_CHARS = 10;
export const MAX_PASSWORD_CHARS = 128;
export const MAX_NAME_CHARS = 60;
export const INVITATION_DAYS = 7;

export interface Person extends Author {
  email: string;
  admin: boolean;
}

/** What a team's server shows when it cannot show a workspace. `provider` names the OIDC provider. */
export type Entry =
  | { page: "sign-in"; provider: string | null }
  | { page: "first-admin"; hasToken: boolean }
  | { page: "invitation"; email: string; isReset: boolean; provider: string | null }
  | { page: "dead-link" }
  | { page: "no-workspace"; email: string; hasOthers: boolean; admins: string[] };
