import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { SocketLink } from "@/lib/documents/link";
import { startApp } from "@/server/app";
import { createRemoteRunner } from "@/server/runner/remote";
import type { Launched } from "@/server/runner/remote/supervisor";
import { programFile } from "@/server/runner/sandbox/program-file";
import { type Model, startModel } from "@/test/support/model";
import { foundTeam } from "@/test/support/people";
import { createScratch, packageRoot } from "@/test/support/workspace";
import { SlowLink } from "./link";

const FILES = { "README.md": "# Notes\n", ".wheelhouse/rules/style.md": "Be brief.\n", "docs/guide.md": "A needle.\n" };

export interface Rig {
  link: SlowLink;
  model: Model;
  person: Awaited<ReturnType<typeof foundTeam>>["admin"];
  /** The socket that the person's editors share. */
  editors: SocketLink;
  write(path: string, text: string): void;
  /** Runs when the rig stops. */
  onStop(release: () => unknown): void;
  stop(): Promise<void>;
}

/** A team's server with one person signed in, whose workspace's runner is `roundTripMs` away. */
export async function startRig(roundTripMs: number): Promise<Rig> {
  const model = await startModel();
  const scratch = createScratch({ files: FILES, git: true, env: model.env });
  const { folder, dataDir, env } = scratch;
  const address = { host: "127.0.0.1", port: 0, baseUrl: null };
  const app = await startApp({ folder, dataDir, env, packageRoot, ...address, team: true, version: "", dev: false });
  const link = new SlowLink(roundTripMs);

  async function launch(): Promise<Launched> {
    const stdio = ["ignore", "ignore", "inherit", "pipe"] as const;
    const child = spawn(process.execPath, [await programFile(packageRoot)], { env, stdio: [...stdio] });
    const exited = once(child, "exit").then(() => "");
    const stop = (): Promise<string> => {
      child.kill("SIGKILL");
      return exited;
    };
    return { stream: link.to(child.stdio[3] as Duplex), forwards: [], stop };
  }

  const { workspaces, log } = app.services;
  const stateDir = join(dataDir, "state", workspaces.home.id);
  const runner = createRemoteRunner({ root: folder, stateDir, env: env as Record<string, string>, launch, log });
  workspaces.runner = () => runner;

  const team = await foundTeam(app.url);
  const person = team.admin;
  const editors = new SocketLink(
    () => person.socket("/sockets/document", { workspaceId: person.workspaceId }) as never,
  );
  const releases = [() => editors.close(), team.disconnectAll, app.close, runner.close, model.stop, scratch.remove];
  return {
    link,
    model,
    person,
    editors,
    write: scratch.write,
    onStop: (release) => void releases.unshift(release),
    async stop() {
      for (const release of releases) await release();
    },
  };
}
