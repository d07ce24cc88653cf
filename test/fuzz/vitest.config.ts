// Runs every property test of the project far longer than `npm test` does, on new inputs.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { defineConfig } from "vitest/config";

const root = join(import.meta.dirname, "../..");
const files = execFileSync("git", ["grep", "--untracked", "-l", "fast-check", "--", "*.test.ts"], { cwd: root });

export default defineConfig({
  root,
  resolve: { alias: { "@/": `${root}/` } },
  test: {
    include: files.toString().trim().split("\n"),
    // Each of their runs starts a server, and they have a count of their own.
    exclude: ["**/interleaving.test.ts"],
    setupFiles: "test/fuzz/more-runs.ts",
    testTimeout: 0,
    expect: { poll: { timeout: 20_000 } },
    maxWorkers: 1,
  },
});
