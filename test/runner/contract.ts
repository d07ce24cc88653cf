import { onTestFinished } from "vitest";
import type { Runner } from "@/server/runner/types";
import { createScratch, type ScratchOptions } from "@/test/support/workspace";
import { filesContract } from "./files-contract";
import { processContract } from "./process-contract";
import { searchContract } from "./search-contract";
import { watchContract } from "./watch-contract";

type Scratch = ReturnType<typeof createScratch>;
export type Open = (options?: ScratchOptions) => Promise<Scratch & { runner: Runner }>;

/** What every kind of runner must do. `launch` starts one on a scratch workspace. */
export function runnerContract(launch: (scratch: Scratch) => Runner | Promise<Runner>) {
  const open: Open = async (options) => {
    const scratch = createScratch(options);
    const runner = await launch(scratch);
    onTestFinished(async () => {
      await runner.close();
      scratch.remove();
    });
    return { ...scratch, runner };
  };
  for (const contract of [filesContract, watchContract, searchContract, processContract]) contract(open);
}
