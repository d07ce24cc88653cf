import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startServer } from "@/test/support/process";

test("a server that has no room to start says so", async () => {
  const server = await startServer();
  onTestFinished(server.dispose);
  await server.kill();
  const file = join(server.dataDir, "server.json");
  rmSync(file);
  symlinkSync("/dev/full", file);
  await expect(server.restart()).rejects.toThrow("wheelhouse: The disk that holds the data folder is full.");
});
