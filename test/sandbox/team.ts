import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { startApp } from "@/server/app";
import { createScratch, packageRoot } from "@/test/support/workspace";

type Scratch = ReturnType<typeof createScratch>;

/** The services of a team's server, for layouts and settings that `startTeam` does not make. */
export async function startLaidOut(change: (scratch: Scratch) => object, options?) {
  const scratch = createScratch(options);
  onTestFinished(scratch.remove);
  const { folder, dataDir, env } = scratch;
  const config = { folder, dataDir, env, packageRoot, team: true, host: "127.0.0.1", port: 0, ...change(scratch) };
  const app = await startApp({ ...config, baseUrl: null, version: "0.0.0", dev: false });
  onTestFinished(app.close);
  return { ...scratch, ...app, inside: (path: string) => join(folder, path) };
}

/** Opens a terminal. Resolves to a function that types a line, and resolves to what the terminal then shows. */
export async function openShell({ terminals }, workspaceId: string) {
  const { id } = await terminals.create(workspaceId, { cols: 500, rows: 200 });
  const terminal = terminals.get(workspaceId, id);
  let lines = 0;
  return async (line: string): Promise<string> => {
    const mark = ++lines;
    terminal.input(`echo from-$((${mark})); ${line}; echo until-$((${mark}))\r`);
    const between = new RegExp(`from-${mark}\\s([^]*)until-${mark}`);
    let shown = "";
    const { pty } = terminal;
    pty.onData((text) => {
      shown += text;
    });
    await expect.poll(() => shown).toMatch(between);
    return between.exec(shown)[1].replaceAll("\r", "").trim();
  };
}
