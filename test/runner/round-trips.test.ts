import { afterAll, beforeAll, expect, test } from "vitest";
import { type ActionName, perform } from "@/bench/latency/actions";
import { type Rig, startRig } from "@/bench/latency/rig";

/** An agent's first edit is left out: its count depends on how fast git takes the checkpoint beside it. */
const ROUND_TRIPS: [ActionName, number][] = [
  ["keystroke in the editor", 0],
  ["key in the terminal", 1],
  ["expand a folder", 1],
  ["open a file", 1],
  ["save a file", 1],
  ["create a file", 2],
  ["rename a file", 2],
  ["quick open", 1],
  ["search", 1],
  ["git status", 2],
  ["Enter to first token, new session", 3],
  ["Enter to first token, later message", 1],
  ["agent reads a file", 3],
  ["agent's next edit", 6],
];
/** Other traffic can raise a count but never lower it, so the lowest is the action's own. */
const MAX_TRIES = 15;

let rig: Rig;
beforeAll(async () => {
  rig = await startRig(40);
});
afterAll(() => rig?.stop());

test.each(ROUND_TRIPS)(
  "%s takes at most %i round trips to a remote runner",
  async (name, limit) => {
    let last = await perform(rig, name);
    for (let tries = 1; last.trips > limit && tries < MAX_TRIES; tries++) last = await perform(rig, name);
    expect(last.trips, last.calls.join("\n")).toBeLessThanOrEqual(limit);
    // Or else the action did not go through the link at all.
    expect(last.trips > 0).toBe(limit > 0);
  },
  120_000,
);
