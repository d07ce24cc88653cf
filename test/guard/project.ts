import { symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Mode } from "@/lib/session/inputs";
import type { Action } from "@/server/policy/types";
import { startApp } from "../support/app";

const scripts = {
  test: "vitest",
  build: "tsc",
  clean: "rm -rf dist",
  release: "tsc && npm publish",
  ship: "echo",
  postship: "pnpm release",
};

/** A workspace with something of everything that the guard looks at. */
export async function guardedProject() {
  const app = await startApp({
    git: true,
    files: {
      a: "text",
      ".env": "KEY=dummy",
      "src/a.ts": "",
      "packages/x/server.pem": "KEY",
      "packages/x/package.json": "{}",
      "package.json": JSON.stringify({ scripts }),
      "node_modules/.bin/local-tool": "",
      "build.sh": '#!/bin/sh\nrm -rf "$OUT"\ntsc',
      "wipe.sh": "#!/bin/sh\nrm -rf ~",
      "compose.yaml": "services:\n  db:\n    image: postgres\n    volumes: [./db:/db, data:/data]\nvolumes:\n  data:\n",
      "unsafe.yml": "x-base: &base\n  privileged: true\nservices:\n  app:\n    <<: *base\n",
      "mounts.yml": "services:\n  app:\n    volumes:\n      - {type: bind, source: /, target: /host}\n",
    },
  });
  symlinkSync("/etc", join(app.folder, "escape"));
  symlinkSync(app.dataDir, join(app.folder, "to-data"));
  symlinkSync(".env", join(app.folder, "linked-secret"));
  const judge = (mode: Mode, action: Action | string) =>
    app.services.policy.judge(
      app.workspaceId,
      mode,
      typeof action === "string" ? { type: "execute", command: action } : action,
    );
  const decide = async (mode: Mode, action: Action | string) => (await judge(mode, action)).decision;
  return { app, judge, decide };
}
