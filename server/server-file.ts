import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Deps } from "./services";

/** How a command on the same machine reaches the server that holds a data folder. Only its owner can read it. */
interface ServerFile {
  url: string;
  token: string;
}

const pathIn = (dataDir: string): string => join(dataDir, "server.json");

export async function writeServerFile(
  { config, lifetime }: Deps<"config" | "lifetime">,
  { url, token }: ServerFile,
): Promise<void> {
  const path = pathIn(config.dataDir);
  await writeFile(path, JSON.stringify({ url, token }), { mode: 0o600 });
  lifetime.onClose(() => rm(path, { force: true }));
}

export function readServerFile(dataDir: string): Promise<ServerFile | null> {
  return readFile(pathIn(dataDir), "utf8").then(JSON.parse, () => null);
}
