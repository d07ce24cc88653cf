import type { Fault } from "@/server/providers/faults";
import { type Entry, partsOf, textPart, type UserPart } from "./entries";
import { unbound } from "./request";

/** A way to change a request that the provider refused. It is kept only if the provider then answers. */
export interface Repair {
  entries: readonly Entry[];
  reasoning: boolean;
  /** For the people in the session. */
  notice: string | null;
}

const ABOUT_REASONING = /thinking|reasoning|signature|thought|effort|bound to a different/i;

/** What to try after a refusal, the smallest loss first. */
export function repairsFor(fault: Fault, entries: readonly Entry[], reasoning: boolean): Repair[] {
  // Some local servers answer a picture that they cannot take with a 500.
  if (fault.kind !== "rejected" && fault.status !== 500) return [];
  const repairs: Repair[] = [];
  if (ABOUT_REASONING.test(fault.failure.message)) {
    if (entries.some((entry) => entry.type === "step" && entry.binding !== null)) {
      repairs.push({ entries: entries.map(unbound), reasoning, notice: null });
    }
    if (reasoning) repairs.push({ entries: entries.map(unbound), reasoning: false, notice: null });
  }

  // The provider has accepted everything before its last reply.
  const unanswered = Math.max(
    0,
    entries.findLastIndex((entry) => entry.type === "step"),
  );
  let dropped = 0;
  for (const from of [unanswered, 0]) {
    const names = entries
      .slice(from)
      .flatMap(partsOf)
      .flatMap((part) => (part.type === "file" ? [part.filename] : []));
    if (names.length === dropped) continue;
    dropped = names.length;
    repairs.push({
      entries: entries.map((entry, at) => (at < from ? entry : withoutMedia(from === 0 ? unbound(entry) : entry))),
      reasoning,
      notice: `Sent without ${[...new Set(names)].join(", ")}. ${fault.failure.message}`,
    });
  }
  return repairs;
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
