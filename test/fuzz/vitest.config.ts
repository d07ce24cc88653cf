// Runs the property tests far longer than `npm test` does, on new inputs.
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
    // These try no parser, and each of their runs needs a server or a database.
    exclude: ["test/{composer,documents,review,store}/**", "server/{memory,sessions}/**"],
    setupFiles: "test/fuzz/more-runs.ts",
    testTimeout: 0,
    expect: { poll: { timeout: 20_000 } },
    maxWorkers: 1,
  },
});
