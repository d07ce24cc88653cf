import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { packageRoot } from "@/test/support/workspace";

const KINDS_OF_FAULT = 10;

test("after one fault of each kind, nothing is lost, doubled, stuck or left behind", { timeout: 300_000 }, async () => {
  const args = ["--import", "tsx", "test/faults/run.ts", "--rounds", String(KINDS_OF_FAULT)];
  const run = spawn(process.execPath, args, { cwd: packageRoot, stdio: ["ignore", "pipe", "pipe"] });
  onTestFinished(() => void run.kill("SIGKILL"));
  let output = "";
  for (const stream of [run.stdout, run.stderr]) stream.on("data", (chunk) => (output += chunk));
  const [code] = await once(run, "close");
  expect(code, output).toBe(0);
  expect(output).toContain(`${KINDS_OF_FAULT} of ${KINDS_OF_FAULT} kinds of fault: 0 failures`);
});
