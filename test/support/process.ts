import { type ChildProcessByStdio, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { connect } from "./client";
import { type DatabaseOptions, withDatabase } from "./postgres";
import { createScratch, packageRoot, type ScratchOptions, TOKEN } from "./workspace";

export const CLI = join(packageRoot, "dist/server/cli.js");

/** The built server as a child process (`npm run build -- server` makes it). The caller calls `dispose`. */
export async function startServer(
  options: ScratchOptions & DatabaseOptions & { args?: string[]; port?: number; cli?: string } = {},
) {
  const scratch = createScratch(await withDatabase(options));
  let child: ChildProcessByStdio<null, Readable, Readable>;
  let output = "";

  async function launch(port: number) {
    const args = [
      options.cli ?? CLI,
      scratch.folder,
      "--data-dir",
      scratch.dataDir,
      "--port",
      String(port),
      "--no-open",
      ...(options.args ?? []),
    ];
    child = spawn(process.execPath, args, { env: scratch.env, stdio: ["ignore", "pipe", "pipe"] });
    child.stderr.on("data", (chunk) => {
      output += chunk;
    });
    return new Promise<string>((resolve, reject) => {
      child.stdout.on("data", (chunk) => {
        const link = String(chunk).match(/(?<=^ {2})http\S+/m)?.[0];
        if (link) resolve(link);
      });
      child.once("close", () => reject(new Error(`The server did not start: ${output}`)));
    });
  }

  async function kill(signal: NodeJS.Signals = "SIGKILL") {
    if (child.exitCode !== null || child.signalCode !== null) return;
    child.kill(signal);
    await once(child, "exit");
  }

  const link = await launch(options.port ?? 0);
  const port = options.port ?? Number(new URL(link).port);
  const url = `http://127.0.0.1:${port}/`;
  const client = connect(url);
  const { workspaceId }: { workspaceId: string } = await (await client.fetch("/api/me")).json();
  return {
    ...scratch,
    ...client,
    link,
    url,
    port,
    token: TOKEN,
    workspaceId,
    pid: () => child.pid as number,
    /** What the server has logged. */
    output: () => output,
    kill,
    /** Kills it (`kill -9` unless told otherwise) if it still runs, and starts it again on the same port and data. */
    async restart(signal?: NodeJS.Signals) {
      await kill(signal);
      await launch(port);
    },
    async dispose() {
      client.disconnect();
      await kill("SIGTERM");
      scratch.remove();
    },
  };
}

export type TestServer = Awaited<ReturnType<typeof startServer>>;
