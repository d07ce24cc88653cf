import type { Author } from "@/lib/session/types";
import type { Plan, WorkflowNode } from "./schema";

/** A saved schedule or workflow. */
export interface Automation {
  id: string;
  workspaceId: string;
  /** Who saved it last. A schedule runs with their rights. */
  owner: Author;
  plan: Plan;
  nextRunAt: number | null;
}

export interface NodeState {
  status: "pending" | "running" | "waiting" | "succeeded" | "failed" | "cancelled";
  /** Counts its starts, and names the message of each, so that a restart sends none twice. */
  attempt: number;
  /** Its result, or why it failed. */
  output: string;
  sessionId?: string;
  /** Why a later node sent it back. */
  feedback?: string;
  /** How often it has sent an earlier node back. */
  rejections: number;
  /** What its agent has asked for in this attempt. */
  rejection?: { target: string; reason: string };
}

export interface Run {
  id: string;
  automationId: string;
  workspaceId: string;
  name: string;
  owner: Author;
  input: string;
  /** As they stood at the start, so that an edit does not reach a run under way. */
  nodes: WorkflowNode[];
  states: Record<string, NodeState>;
  status: "running" | "succeeded" | "failed" | "cancelled" | "skipped";
  startedAt: number;
  endedAt: number | null;
}

export interface RunSummary extends Pick<Run, "id" | "status" | "startedAt" | "endedAt"> {
  /** A person must approve something. */
  waiting: boolean;
  /** The first node's session. */
  sessionId?: string;
  /** The start of the input, or of why it failed. */
  note: string;
}
