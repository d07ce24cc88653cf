import { z } from "zod";
import type { Author } from "./session/types";

export const auditKindSchema = z.enum(["sign_in", "share", "approval", "command", "config"]);
export type AuditKind = z.infer<typeof auditKindSchema>;

/** `started` is a command whose end has not been seen. */
export type AuditOutcome = "ok" | "failed" | "refused" | "started" | "stopped";

export interface AuditEntry {
  /** Sorts in the order of recording. */
  id: string;
  at: number;
  kind: AuditKind;
  /** Such as `agent.command` or `providers.save`. */
  action: string;
  outcome: AuditOutcome;
  /** Null when nobody was signed in. */
  actor: Author | null;
  /** What it was done to: a command, a name, an address. */
  target: string;
  detail: string;
  /** The network address, for a sign-in. */
  address: string | null;
  workspaceId: string | null;
  sessionId: string | null;
}

export const auditFilterSchema = z.object({
  /** Every word must occur somewhere in the entry. */
  query: z.string().max(200).default(""),
  kind: auditKindSchema.optional(),
});
export type AuditFilter = z.infer<typeof auditFilterSchema>;
