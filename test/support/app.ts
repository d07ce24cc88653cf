import { onTestFinished } from "vitest";
import { startApp as start } from "@/server/app";
import { connect } from "./client";
import { type DatabaseOptions, withDatabase } from "./postgres";
import { createScratch, packageRoot, type ScratchOptions } from "./workspace";

/** The whole server, in this process, on a scratch workspace. It is stopped and removed after the test. */
export async function startApp(
  options: ScratchOptions & DatabaseOptions & { baseUrl?: string; team?: boolean; grpcPort?: number } = {},
) {
  const scratch = createScratch(await withDatabase(options));
  const { folder, dataDir, env } = scratch;
  const baseUrl = options.baseUrl ? new URL(options.baseUrl) : null;
  const boot = (port) =>
    start({
      folder,
      dataDir,
      env,
      port,
      baseUrl,
      team: options.team,
      grpcPort: options.grpcPort,
      packageRoot,
      host: "127.0.0.1",
      version: "0.0.0",
      dev: false,
    });
  let server = await boot(0);
  let client = connect(server.url);
  onTestFinished(async () => {
    client.disconnect();
    await server.close();
    scratch.remove();
  });
  const app = {
    ...scratch,
    ...client,
    url: server.url,
    token: server.token,
    services: server.services,
    workspaceId: server.services.workspaces.home.id,
    /** A clean stop and a new start on the same data. Read `app.api` and `app.services` again afterwards. */
    async restart() {
      client.disconnect();
      await server.close();
      server = await boot(0);
      client = connect(server.url);
      Object.assign(app, client, { url: server.url, services: server.services });
    },
  };
  return app;
}

export type TestApp = Awaited<ReturnType<typeof startApp>>;
