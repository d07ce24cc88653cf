// Gives each parser long runs of its own syntax, and fails if one takes far more than proportional time or crashes.
import { AppError } from "@/lib/errors";
import { PARSERS, type Parser, piecesOf } from "./parsers";

const MOST_CHARS = 64_000;
/** Each step makes the input this much longer. Quadratic time then grows sixteenfold. */
const STEP = 4;
const SUSPECT_GROWTH = 9;
/** Shorter times are mostly noise, and hold nobody up. */
const NOTICEABLE_MS = 150;

/** Processor time, so that a busy machine gives the same answer. */
async function timeOf({ lead = "", read }: Parser, unit: string, chars: number): Promise<number> {
  const text = `${lead}${unit.repeat(chars / unit.length)}!x`;
  const before = process.cpuUsage();
  try {
    await read(text);
  } catch (error) {
    if (!(error instanceof AppError)) throw error;
  }
  return process.cpuUsage(before).user / 1000;
}

async function findFault(parser: Parser, unit: string): Promise<string | null> {
  const most = parser.maxChars ?? MOST_CHARS;
  const noticeable = NOTICEABLE_MS + 2 * (parser.deadlineMs ?? 0);
  const leastOfTwo = async (chars: number) =>
    Math.min(await timeOf(parser, unit, chars), await timeOf(parser, unit, chars));
  for (let chars = most / STEP ** 2; chars <= most; chars *= STEP) {
    if ((await timeOf(parser, unit, chars)) < noticeable) continue;
    const [short, long] = [await leastOfTwo(chars / STEP), await leastOfTwo(chars)];
    if (long >= noticeable && long > short * SUSPECT_GROWTH)
      return `${Math.round(long)} ms for ${chars} characters, ${Math.round(short)} ms for a quarter of them`;
  }
  return null;
}

/** A pattern for the names of the parsers to try. */
const only = new RegExp(process.argv[2] ?? "");
for (const [name, parser] of Object.entries(PARSERS).filter(([name]) => only.test(name))) {
  const pieces = piecesOf(parser);
  const units = new Set(pieces.flatMap((piece) => [piece, `${piece}a`, `${piece}a `, `${piece} `, `${piece}\n`]));
  let faults = 0;
  for (const unit of units) {
    const fault = await findFault(parser, unit).catch(String);
    if (!fault) continue;
    console.log(`${name}: ${JSON.stringify(unit)} repeated: ${fault}`);
    faults++;
    process.exitCode = 1;
  }
  console.log(`${name}: ${units.size} inputs, ${faults} faults`);
}
