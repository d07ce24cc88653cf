import type { Run } from "../run";
import { percentile } from "../stats";
import { ACTIONS, type ActionName, perform } from "./actions";
import { startRig } from "./rig";

const ROUND_TRIP_MS = 40;
const RUNS = 5;

/** What each common action costs when the workspace's runner is far from the server. */
export async function distantRunner({ record }: Run): Promise<void> {
  const rig = await startRig(ROUND_TRIP_MS);
  try {
    for (const name of Object.keys(ACTIONS) as ActionName[]) {
      const runs = [];
      for (let run = 0; run < RUNS; run++) runs.push(await perform(rig, name));
      const line = `Runner ${ROUND_TRIP_MS} ms away: ${name}`;
      record(`${line} (round trips)`, Math.min(...runs.map(({ trips }) => trips)));
      record(
        line,
        percentile(
          runs.map(({ ms }) => ms),
          50,
        ),
      );
    }
  } finally {
    await rig.stop();
  }
}
