import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createCheckpoints } from "@/server/checkpoints";
import { LIMITS, type Limits } from "@/server/checkpoints/limits";
import type { TurnRef } from "@/server/checkpoints/types";
import { startApp } from "@/test/support/app";
import type { ScratchOptions } from "@/test/support/workspace";

/** The real server, with the test playing the session service: it begins and ends turns and writes in between. */
export async function startRig({ limits, ...options }: ScratchOptions & { limits?: Partial<Limits> } = {}) {
  const app = await startApp(options);
  const { workspaceId } = app;
  const build = () => (limits ? createCheckpoints(app.services, { ...LIMITS, ...limits }) : app.services.checkpoints);
  let turns = 0;
  const exists = (path: string) => existsSync(join(app.folder, path));
  const rig = {
    app,
    checkpoints: build(),
    exists,
    shell: (script: string) => execFileSync("sh", ["-ec", script], { cwd: app.folder, env: app.env, encoding: "utf8" }),
    async restart() {
      await app.restart();
      rig.checkpoints = build();
    },
    /** As the editor saves, or for null as the file tree deletes. */
    save(path: string, content: string | null) {
      const before = exists(path) ? app.readBytes(path) : null;
      if (content === null) rmSync(join(app.folder, path));
      else app.write(path, content);
      const after = content === null ? null : Buffer.from(content);
      app.services.documents.reportPersonWrite({ workspaceId, path, before, after });
    },
    async begin(sessionId = "session"): Promise<TurnRef> {
      const turn = { workspaceId, sessionId, turnId: `turn-${++turns}` };
      await rig.checkpoints.begin(turn, new AbortController().signal);
      return turn;
    },
    /** With `namedPaths` the turn used file tools only. Without, it ran commands. */
    end: (turn: TurnRef, namedPaths?: string[]) =>
      rig.checkpoints.end(turn, { namedPaths: namedPaths ?? [], ranCommands: !namedPaths }),
    async turn(work: () => unknown, namedPaths?: string[]) {
      const turn = await rig.begin();
      await work();
      return { ...turn, changes: await rig.end(turn, namedPaths) };
    },
    /** Each previewed file's action and caution, by path. */
    async preview(...refs: TurnRef[]) {
      const { files } = await rig.checkpoints.previewUndo(refs);
      return Object.fromEntries(files.map(({ path, action, caution }) => [path, `${action} ${caution ?? "clean"}`]));
    },
    /** Every entry's type, executable bit, link target and checksum. */
    fingerprint: () =>
      rig.shell(
        "find . -name .git -prune -o -type l -printf '%p -> %l\\n' -o -type d -print -o -perm -u+x -printf 'x %p\\n' -exec cksum {} + -o -exec cksum {} + | sort",
      ),
  };
  return rig;
}

export const lines = (count: number, word = "line") =>
  Array.from({ length: count }, (_, n) => `${word} ${n + 1}\n`).join("");
