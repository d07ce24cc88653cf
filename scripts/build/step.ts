import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const root: string = join(import.meta.dirname, "../..");

export interface Step {
  name: string;
  /** Files and folders, from the repository's root. */
  inputs: string[];
  /** A file that the step makes. */
  output: string;
  run(): Promise<void>;
}

export function filesUnder(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => filesUnder(join(path, name)));
}

/** Runs a step unless its inputs are as they were when it last succeeded. */
export async function runIfStale(step: Step): Promise<void> {
  const hash = createHash("sha256");
  for (const input of [...step.inputs, "scripts/build"]) {
    for (const file of filesUnder(join(root, input))) {
      if (!/\.test\.tsx?$/.test(file)) hash.update(file.slice(root.length)).update(readFileSync(file));
    }
  }
  const digest = hash.digest("hex");
  const stamp = join(root, ".cache/build", step.name);
  if (existsSync(join(root, step.output)) && existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  console.error(`Building the ${step.name}…`);
  rmSync(stamp, { force: true });
  await step.run();
  mkdirSync(join(root, ".cache/build"), { recursive: true });
  writeFileSync(stamp, digest);
}
