// The built server, which on SIGUSR2 collects its garbage and logs what it still holds.
import { readdirSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");

process.on("SIGUSR2", () => {
  // Buffers are freed in the background, which the second collection waits for.
  collect();
  collect();
  const { heapUsed, external, rss } = process.memoryUsage();
  const sample = {
    heap: heapUsed / 2 ** 20,
    buffers: external / 2 ** 20,
    rss: rss / 2 ** 20,
    handles: process.getActiveResourcesInfo().length,
    descriptors: readdirSync("/proc/self/fd").length,
  };
  console.error(`sample ${JSON.stringify(sample)}`);
});

await import(new URL("../../dist/server/cli.js", import.meta.url));
