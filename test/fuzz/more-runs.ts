import { expect, vi } from "vitest";

// Replaces the count and the seed that each property test states for itself.
vi.mock("fast-check", async (importOriginal) => {
  const fc = await importOriginal<typeof import("fast-check")>();
  const { FUZZ_RUNS = 20_000, FUZZ_SECONDS = 10, FUZZ_SEED = Date.now() } = process.env;
  const more = {
    numRuns: Number(FUZZ_RUNS),
    seed: Number(FUZZ_SEED),
    interruptAfterTimeLimit: Number(FUZZ_SECONDS) * 1000,
  };
  function report(details) {
    if (details.counterexample) throw new Error(fc.defaultReportMessage(details), { cause: details.errorInstance });
    process.stdout.write(`${details.numRuns} runs: ${expect.getState().currentTestName}\n`);
  }
  function assert(property, parameters) {
    const details = fc.check(property, { ...parameters, ...more });
    return details instanceof Promise ? details.then(report) : report(details);
  }
  return { ...fc, assert, default: { ...fc, assert } };
});
