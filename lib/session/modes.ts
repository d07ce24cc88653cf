import type { Mode } from "./inputs";

const STRICTEST_FIRST: Mode[] = ["plan", "ask", "accept_edits", "autonomous"];

/** `mode`, or `limit` if that is stricter. */
export function limitMode(mode: Mode, limit: Mode | undefined): Mode {
  return limit && STRICTEST_FIRST.indexOf(limit) < STRICTEST_FIRST.indexOf(mode) ? limit : mode;
}
