import { spawnSync } from "node:child_process";
import { cp, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { compress } from "./compress";
import { root, type Step } from "./step";

export const webStep: Step = {
  name: "page",
  inputs: ["app", "components", "config/workflow.json", "lib", "public", "next.config.mjs", "package-lock.json"],
  output: "dist/web/index.html",
  async run() {
    const next = createRequire(import.meta.url).resolve("next/dist/bin/next");
    const { status, stdout, stderr } = spawnSync(process.execPath, [next, "build"], {
      cwd: root,
      encoding: "utf8",
      env: { ...process.env, NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" },
    });
    if (status !== 0) throw new Error(`next build failed:\n${stdout}${stderr}`);
    for (const name of ["_next", "icon.svg", "index.html"]) {
      const target = join(root, "dist/web", name);
      await rm(target, { recursive: true, force: true });
      await cp(join(root, "out", name), target, { recursive: true });
    }
    await rm(join(root, "out"), { recursive: true });
    await compress(join(root, "dist/web/_next"));
  },
};
