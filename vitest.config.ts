import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

/** The real agents' suite is a small file that takes longest, so it must not start last. */
class ContractFirst extends BaseSequencer {
  override async sort(files) {
    const rank = ({ moduleId }) => (moduleId.includes("/test/contract/") ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  resolve: { alias: { "@/": `${import.meta.dirname}/` } },
  test: {
    exclude: ["**/node_modules/**"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
    maxWorkers: 2,
    sequence: { sequencer: ContractFirst },
    projects: [
      // Loading the server takes longer than most of these files' tests, so a worker loads it once for them all.
      { extends: true, test: { name: "server", include: ["{lib,server,test}/**/*.test.ts"], isolate: false } },
      { extends: true, test: { name: "components", include: ["components/**/*.test.{ts,tsx}"] } },
    ],
  },
});
