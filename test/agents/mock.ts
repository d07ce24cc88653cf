import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Hold } from "@/test/support/model-stream";
import { agentsFolder } from "./locations";

export const MOCK_AGENT = join(agentsFolder, "mock-agent.mjs");

/**
 * An npm registry on loopback that has one package: the mock agent, under a real agent's name. Its install script
 * would fail. The download waits at `hold`.
 */
export async function startRegistry(release: { package: string; version: string; bin: string }) {
  const manifest = {
    name: release.package,
    version: release.version,
    bin: { [release.bin]: "agent.mjs" },
    scripts: { postinstall: "exit 1" },
  };
  const folder = mkdtempSync(join(tmpdir(), "wheelhouse-package-"));
  mkdirSync(join(folder, "package"));
  writeFileSync(join(folder, "package/package.json"), JSON.stringify(manifest));
  copyFileSync(MOCK_AGENT, join(folder, "package/agent.mjs"));
  execFileSync("tar", ["-czf", "agent.tgz", "package"], { cwd: folder });
  const tarball = readFileSync(join(folder, "agent.tgz"));
  rmSync(folder, { recursive: true });

  const hold = new Hold();
  const server = createServer(async ({ url: path = "" }, response) => {
    if (path === "/agent.tgz") return void hold.wait().then(() => response.end(tarball));
    if (decodeURIComponent(path) !== `/${release.package}`) return void response.writeHead(404).end("{}");
    const dist = { tarball: `${url}agent.tgz`, shasum: createHash("sha1").update(tarball).digest("hex") };
    response.end(JSON.stringify({ name: release.package, versions: { [release.version]: { ...manifest, dist } } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  return {
    hold,
    env: { npm_config_registry: url, npm_config_update_notifier: "false" },
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
