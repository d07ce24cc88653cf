import type { Author } from "@/lib/session/types";

/** Something that changed who can get in, for the audit log. It holds no secret. */
export interface TeamEvent {
  action:
    | "sign_in"
    | "sign_in.failed"
    | "sign_out"
    | "password.changed"
    | "key.created"
    | "key.revoked"
    | "invitation.created"
    | "invitation.revoked"
    | "person.joined"
    | "person.removed"
    | "role.changed"
    | "share.created"
    | "share.revoked";
  actor: Author | null;
  /** Whom or what it was done to. */
  target?: string;
  detail?: string;
  address?: string;
  workspaceId?: string;
  sessionId?: string;
}

export type Report = (event: TeamEvent) => void;
