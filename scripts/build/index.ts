import { messageOf } from "@/lib/errors";
import { monacoStep } from "./monaco";
import { referenceStep } from "./reference";
import { serverStep } from "./server";
import { runIfStale } from "./step";
import { webStep } from "./web";

/** Builds the steps named on the command line, or all of them. */
const wanted = process.argv.slice(2);
try {
  for (const step of [serverStep, monacoStep, referenceStep, webStep]) {
    if (wanted.length === 0 || wanted.includes(step.name)) await runIfStale(step);
  }
} catch (error) {
  console.error(messageOf(error));
  process.exit(1);
}
