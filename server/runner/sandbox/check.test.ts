import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { canSandbox } from "@/test/runner/sandboxed";
import { createScratch } from "@/test/support/workspace";
import { checkSandbox, findTools } from "./check";

test.runIf(canSandbox)("a sandbox stops even before its first process has asked to die with bubblewrap", async () => {
  const { bwrap } = findTools(process.env);
  const script = `#!/bin/bash\nexec ${bwrap} "$@" 5< <(/bin/sed -z '/^--die-with-parent$/d' <&5)\n`;
  const { folder, remove } = createScratch({ files: { bwrap: script } });
  onTestFinished(remove);
  chmodSync(join(folder, "bwrap"), 0o755);
  expect(await checkSandbox({ PATH: `${folder}:${process.env.PATH}` })).toBeNull();
});
