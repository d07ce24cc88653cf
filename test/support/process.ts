import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { connect } from "./client";
import { createScratch, packageRoot, type ScratchOptions, TOKEN } from "./workspace";

export const CLI = join(packageRoot, "dist/server/cli.js");

/** The built server as a child process (`npm run build -- server` makes it). The caller calls `dispose`. */
export async function startServer(options: ScratchOptions & { args?: string[]; port?: number } = {}) {
  const scratch = createScratch(options);
  let child;
  let output = "";

  async function launch(port) {
    const args = [
      CLI,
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
        const link = String(chunk).match(/http\S+token=\S+/)?.[0];
        if (link) resolve(link);
      });
      child.once("close", () => reject(new Error(`The server did not start: ${output}`)));
    });
  }

  async function kill(signal = "SIGKILL") {
    if (child.exitCode !== null || child.signalCode !== null) return;
    child.kill(signal);
    await once(child, "exit");
  }

  const link = await launch(options.port ?? 0);
  const port = options.port ?? Number(new URL(link).port);
  const url = `http://127.0.0.1:${port}/`;
  const client = connect(url);
  const page = await (await client.fetch("/")).text();
  return {
    ...scratch,
    ...client,
    link,
    url,
    port,
    token: TOKEN,
    workspaceId: page.match(/"workspace":\{"id":"([^"]+)"/)?.[1] as string,
    pid: (): number => child.pid,
    /** What the server has logged. */
    output: () => output,
    kill,
    /** Kills it (`kill -9` unless told otherwise) if it still runs, and starts it again on the same port and data. */
    async restart(signal?: string) {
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
