import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import sirv from "sirv";
import { onTestFinished } from "vitest";
import { createScratch } from "@/test/support/workspace";

/** Resolves to the loopback port of a repository that holds `cloned.txt`. */
export async function serveRepository() {
  const origin = createScratch({ files: { "cloned.txt": "cloned" }, git: true });
  origin.git("update-server-info");
  const server = createServer(sirv(join(origin.folder, ".git"), { dev: true }));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close(origin.remove));
  return server.address().port;
}
