import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@/": `${import.meta.dirname}/` } },
  test: {
    exclude: ["**/node_modules/**"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
    maxWorkers: 2,
    projects: [
      // Loading the server takes longer than most of these files' tests, so a worker loads it once for them all.
      { extends: true, test: { name: "server", include: ["{lib,server,test}/**/*.test.ts"], isolate: false } },
      { extends: true, test: { name: "components", include: ["components/**/*.test.{ts,tsx}"] } },
    ],
  },
});
