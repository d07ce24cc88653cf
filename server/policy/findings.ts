import type { Mode } from "@/lib/session/inputs";
import { sliceWhole } from "@/lib/text/clip";
import type { Rule } from "./rules";

/** What a part of an action amounts to. Whatever only reads the workspace leaves no finding at all. */
export type Level =
  /** Changes nothing, but reads something private or sends something away. */
  | "peek"
  /** Changes files in the workspace. */
  | "edit"
  /** Runs a development tool or the project's own code. */
  | "run"
  /** Its effect is not known, or lies beyond the workspace. */
  | "unknown"
  /** Known to destroy work or to be hard to take back. Only a rule for this exact case lifts it. */
  | "risky"
  | "deny";

export interface Finding {
  level: Level;
  reason: string;
  /** What rules are matched against. Without it, no rule lifts the finding. */
  subject?: Rule;
  /** The rule that "Always allow" would store. */
  offer?: Rule;
  /** The program that a stack may vouch for. */
  program?: string;
}

type Decision = "allow" | "ask" | "deny";

export const DECISIONS: Record<Level, Record<Mode, Decision>> = {
  peek: { plan: "ask", ask: "ask", accept_edits: "ask", autonomous: "ask" },
  edit: { plan: "deny", ask: "ask", accept_edits: "allow", autonomous: "allow" },
  run: { plan: "deny", ask: "ask", accept_edits: "ask", autonomous: "allow" },
  unknown: { plan: "deny", ask: "ask", accept_edits: "ask", autonomous: "ask" },
  risky: { plan: "deny", ask: "ask", accept_edits: "ask", autonomous: "ask" },
  deny: { plan: "deny", ask: "deny", accept_edits: "deny", autonomous: "deny" },
};

const GRAVEST_FIRST: Level[] = ["deny", "risky", "unknown", "peek", "run", "edit"];
const MAX_REASONS = 3;
const MAX_REASON_CHARS = 300;

/** The gravest few reasons, as one text. */
export function explain(findings: Finding[]): string {
  const sorted = findings.toSorted((a, b) => GRAVEST_FIRST.indexOf(a.level) - GRAVEST_FIRST.indexOf(b.level));
  return [...new Set(sorted.map(({ reason }) => reason))]
    .slice(0, MAX_REASONS)
    .map((reason) => (reason.length > MAX_REASON_CHARS ? `${sliceWhole(reason, 0, MAX_REASON_CHARS)}…` : reason))
    .join(" ");
}
