import type { Logger } from "pino";
import { pending } from "@/server/pending";
import type { Runner } from "./types";

export interface RunnerOptions {
  root: string;
  stateDir: string;
  /** The variables the server was started with. Processes get them without our own settings and secrets. */
  env: Record<string, string | undefined>;
  packageRoot: string;
  log: Logger;
}

export function createRunner(options: RunnerOptions): Runner {
  return pending<Runner>("runner", { root: options.root, stateDir: options.stateDir, close: async () => {} });
}
