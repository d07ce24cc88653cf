import type { Fault } from "@/server/providers/faults";
import { type Entry, isSummary, partsOf, reminder, textPart, type UserPart } from "./entries";
import { unbound } from "./request";

export interface RefusedRequest {
  entries: readonly Entry[];
  /** The messages of the running turn. */
  own: ReadonlySet<Entry>;
  reasoning: boolean;
  /** What the first message carried for the whole session. */
  standingNotes: UserPart[];
}

/** A way to change a request that the provider refused. It is kept only if the provider then answers. */
export interface Repair {
  /** One for each of the original entries. */
  entries: readonly Entry[];
  reasoning: boolean;
  /** For the people in the session. */
  notice: string | null;
}

const ABOUT_REASONING = /thinking|reasoning|signature|thought|effort|bound to a different/i;

/** What to try after a refusal, so that nothing in history can fail every later message. The smallest loss is first. */
export function repairsFor(fault: Fault, request: RefusedRequest): Repair[] {
  const reason = fault.failure.message;
  // Some local servers answer a picture that they cannot take with a 500.
  if (fault.status === 500) return dropMedia(request, reason);
  if (fault.kind !== "rejected") return [];
  return [
    ...dropReasoning(request, reason),
    ...dropMedia(request, reason),
    ...dropEarlierMessages(request, reason),
    ...dropLastResults(request, reason),
  ];
}

function dropReasoning({ entries, reasoning }: RefusedRequest, reason: string): Repair[] {
  if (!ABOUT_REASONING.test(reason)) return [];
  const isBound = entries.some((entry) => entry.type === "step" && entry.binding !== null);
  const settings = [...(isBound ? [reasoning] : []), ...(reasoning ? [false] : [])];
  return settings.map((setting) => ({ entries: entries.map(unbound), reasoning: setting, notice: null }));
}

/** First the files that no provider has accepted yet, then all. */
function dropMedia({ entries, reasoning }: RefusedRequest, reason: string): Repair[] {
  const namesFrom = (from: number): string[] =>
    entries
      .slice(from)
      .flatMap(partsOf)
      .flatMap((part) => (part.type === "file" ? [part.filename] : []));
  const recent = Math.max(0, lastStepOf(entries));
  const starts = [
    ...(namesFrom(recent).length > 0 ? [recent] : []),
    ...(namesFrom(0).length > namesFrom(recent).length ? [0] : []),
  ];
  return starts.map((from) => ({
    entries: entries.map((entry, at) => (at < from ? entry : withoutMedia(from < recent ? unbound(entry) : entry))),
    reasoning,
    notice: `Sent without ${[...new Set(namesFrom(from))].join(", ")}. ${reason}`,
  }));
}

/** Messages of earlier turns that never got an answer. */
function dropEarlierMessages({ entries, own, reasoning, standingNotes }: RefusedRequest, reason: string): Repair[] {
  const suspects = entries.slice(lastStepOf(entries) + 1).filter((entry) => !own.has(entry) && !isSummary(entry));
  if (suspects.length === 0) return [];
  const note = reminder("The provider refused a message here, so it was removed.");
  const repaired = entries.map(
    (entry, at): Entry =>
      suspects.includes(entry) ? { type: "user", content: [...(at === 0 ? standingNotes : []), note] } : entry,
  );
  return [{ entries: repaired, reasoning, notice: `Sent without the earlier message that got no answer. ${reason}` }];
}

/** A content filter may object to what a tool returned. */
function dropLastResults({ entries, reasoning }: RefusedRequest, reason: string): Repair[] {
  const at = lastStepOf(entries);
  const step = entries[at];
  if (step?.type !== "step" || step.results.length === 0) return [];
  const text = "The call ran, but its result was removed, because the provider refused it.";
  const results = step.results.map(({ isError }) => ({ text, isError, media: [] }));
  return [
    {
      entries: entries.with(at, { ...step, results }),
      reasoning,
      notice: `Sent without the last tool results. ${reason}`,
    },
  ];
}

function lastStepOf(entries: readonly Entry[]): number {
  return entries.findLastIndex((entry) => entry.type === "step");
}

function withoutMedia(entry: Entry): Entry {
  if (!partsOf(entry).some((part) => part.type === "file")) return entry;
  const replace = (parts: UserPart[]): UserPart[] =>
    parts.map((part) =>
      part.type === "file" ? textPart(`[${part.filename} was removed, because the provider refused it.]`) : part,
    );
  if (entry.type === "user") return { ...entry, content: replace(entry.content) };
  return { ...entry, results: entry.results.map((result) => ({ ...result, media: replace(result.media) })) };
}
