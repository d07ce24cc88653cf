import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { freePort } from "./proxy";
import { packageRoot } from "./workspace";

/** Real nginx with the shipped configuration, as https://ide.test. Only its name, ports and file paths are changed. */
export async function startNginx(upstreamPort: number) {
  const folder = mkdtempSync(join(tmpdir(), "wheelhouse-nginx-"));
  const newCertificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=ide.test";
  execFileSync("openssl", [...newCertificate.split(" "), "-keyout", "key.pem", "-out", "cert.pem"], {
    cwd: folder,
    stdio: "pipe",
  });
  const port = await freePort();
  const site = readFileSync(join(packageRoot, "deploy/nginx.conf"), "utf8")
    .replaceAll("ide.example.com", "ide.test")
    .replaceAll(/\/etc\/ssl\/wheelhouse|\/var\/log\/nginx/g, folder)
    .replace("127.0.0.1:4280", `127.0.0.1:${upstreamPort}`)
    .replace("listen 80", `listen unix:${folder}/plain.sock`)
    .replace("listen 443", `listen 127.0.0.1:${port}`);
  const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${use};`);
  const main = `daemon off; master_process off; pid nginx.pid; events {} http { ${scratch.join(" ")}\n${site} }`;
  writeFileSync(join(folder, "nginx.conf"), main);

  const child = spawn("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], {
    env: { PATH: `${process.env.PATH}:/usr/sbin` } as never,
    stdio: ["ignore", "ignore", "inherit"],
  });
  await once(child, "spawn");
  const exited = once(child, "exit");
  // It writes this file once it listens.
  while (!existsSync(join(folder, "nginx.pid"))) {
    if (child.exitCode !== null) throw new Error("nginx did not start.");
    await delay(10);
  }
  return {
    url: `https://ide.test:${port}/tools/ide/`,
    accessLog: () => readFileSync(join(folder, "wheelhouse.log"), "utf8"),
    async stop() {
      child.kill();
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
