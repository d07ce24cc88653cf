// Rounds of faults against the built server, with people at work throughout. The seed fixes what is done, not its timing.
import { parseArgs } from "node:util";
import { create, int32 } from "lib0/prng";
import { z } from "zod";
import { startPostgres } from "@/test/support/postgres";
import { Checks } from "./checks";
import { enterNamespaces } from "./disk";
import { FAULTS, POSTGRES_FAULTS } from "./faults";
import { startRig } from "./rig";
import { Workload } from "./workload";

const LONGEST_ROUND_MS = 240_000;

const text = { type: "string" } as const;
const flag = { type: "boolean" } as const;
const { values } = parseArgs({ options: { rounds: text, seed: text, only: text, log: flag, postgres: flag } });
const {
  rounds,
  seed,
  only,
  log,
  postgres: onPostgres,
} = z
  .object({
    rounds: z.coerce.number().int().min(1).default(200),
    seed: z.coerce.number().int().default(1),
    only: z.enum(Object.keys({ ...FAULTS, ...(values.postgres && POSTGRES_FAULTS) })).optional(),
    log: z.boolean().default(false),
    postgres: z.boolean().default(false),
  })
  .parse(values);

const disk = enterNamespaces();
const postgres = onPostgres ? await startPostgres() : null;
const faults = { ...FAULTS, ...(postgres && POSTGRES_FAULTS) };
// From here on, scratch folders are on the small disk.
process.env.TMPDIR = disk;
const seconds = (): number => Math.round(process.uptime());
const rig = await startRig({ postgres: false, env: { DATABASE_URL: postgres?.url } });
const random = create(seed);
const people = new Workload(rig, create(seed + 1));
const struck = new Map<string, number>();
let round = "the start";
let failures = 0;
const checks = new Checks(rig, people, (message) => {
  failures++;
  console.error(`FAILED in ${round}. ${message}`);
});

/** Every kind of fault comes once, in a shuffled order, before any comes again. */
const deck: string[] = [];
function drawFault(): string {
  if (deck.length === 0) deck.push(...(only ? [only] : Object.keys(faults)));
  return deck.splice(int32(random, 0, deck.length - 1), 1)[0];
}

async function play(name: string, strike = async () => {}, kinds?: string[]): Promise<void> {
  round = name;
  people.begin(kinds);
  const working = strike().then(async () => {
    await people.work(5, 10);
    await people.settle();
  });
  const watchdog = setTimeout(() => {
    console.error(`FAILED in ${round}, which does not end.`);
    process.exit(1);
  }, LONGEST_ROUND_MS);
  if (await checks.attempt("nothing stuck", round, working)) await checks.afterRound(round);
  clearTimeout(watchdog);
}

await people.open();
await play("the first round, without a fault");
for (let number = 1; number <= rounds && failures === 0; number++) {
  const fault = drawFault();
  struck.set(fault, (struck.get(fault) ?? 0) + 1);
  await play(`round ${number} (${fault})`, () => faults[fault]({ rig, people, random, disk, postgres }));
  if (number % 10 === 0) console.log(`${number} rounds, ${seconds()} s`);
}
if (failures === 0) {
  const before = new Set(checks.outcomes.keys());
  await play("the last round, without a fault", undefined, ["write"]);
  const calm = [...checks.outcomes].filter(([turn]) => !before.has(turn));
  for (const [turn, outcome] of calm) checks.record("works afterwards", turn, outcome !== "completed" && outcome);
  await checks.atEnd();
}

const count = (among: Iterable<unknown>, value: unknown): number => [...among].filter((each) => each === value).length;
const outcomes = [...checks.outcomes.values()];
console.table(Object.fromEntries([...struck].sort().map(([fault, rounds]) => [fault, { rounds }])));
console.table(Object.fromEntries(outcomes.toSorted().map((outcome) => [outcome, { turns: count(outcomes, outcome) }])));
console.table(
  Object.fromEntries(
    [...checks.results].map(([check, held]) => [check, { checked: held.size, failed: count(held.values(), false) }]),
  ),
);
if (log || failures > 0) console.error(`The server's log:\n${rig.server.output().slice(log ? 0 : -4000)}`);
console.log(
  `Seed ${seed}, ${struck.size} of ${Object.keys(faults).length} kinds of fault: ${failures} failures in ${seconds()} s.`,
);
await postgres?.stop();
// Ending the namespaces ends everything in them, a stuck server included.
process.exit(failures > 0 ? 1 : 0);
