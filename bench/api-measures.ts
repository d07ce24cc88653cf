import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { credentials, loadPackageDefinition, Metadata, type ServiceClientConstructor } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { packageRoot, TOKEN } from "@/test/support/workspace";
import { script } from "./model";
import { wheelhouse } from "./products/wheelhouse";
import { type Run, withServer } from "./run";
import { stream } from "./session-measures";
import { now, percentile } from "./stats";

const REQUESTS = 40;

/** How long `/chat` takes to answer, each time for a new session, while 100 others stream. */
export async function chatApi(run: Run): Promise<void> {
  if (run.product !== wheelhouse) return;
  const grpcPort = run.site.port + 100;
  const launch: typeof wheelhouse.launch = (site) => {
    const usual = wheelhouse.launch(site);
    return { ...usual, args: [...usual.args, "--grpc-port", String(grpcPort)] };
  };
  await withServer({ ...run, product: { ...wheelhouse, launch } }, async () => {
    const { agent } = loadPackageDefinition(
      loadSync(join(packageRoot, "config/proto/agent.proto"), { keepCase: true }),
    );
    const { AgentService } = agent as { AgentService: ServiceClientConstructor };
    const client = new AgentService(`127.0.0.1:${grpcPort}`, credentials.createInsecure());
    const metadata = new Metadata();
    metadata.set("x-api-key", TOKEN);
    const request = { prompt: script("api", 1, 0), new_session: true };
    const interfaces = {
      async HTTP(): Promise<unknown> {
        const response = await fetch(`${run.site.url}chat`, {
          method: "POST",
          headers: { "x-api-key": TOKEN },
          body: JSON.stringify(request),
        });
        if (!response.ok) throw new Error(await response.text());
        return response.json();
      },
      gRPC: (): Promise<unknown> =>
        promisify(
          (client.Chat as (body: object, headers: Metadata, done: (error: unknown) => void) => void).bind(client),
        )(request, metadata),
    };
    for (const send of Object.values(interfaces)) await send();
    const streaming = stream(run, 100, 400, 20);
    await delay(5000);
    for (const [name, send] of Object.entries(interfaces)) {
      const times: number[] = [];
      while (times.length < REQUESTS) {
        const sent = now();
        await send();
        times.push(now() - sent);
        await delay(100);
      }
      run.record(`Chat request by ${name} while 100 sessions stream, p95`, percentile(times, 95));
    }
    await streaming;
    client.close();
  });
}
