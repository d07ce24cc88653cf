import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import {
  type ClientReadableStream,
  credentials,
  loadPackageDefinition,
  Metadata,
  type ServiceClientConstructor,
} from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { packageRoot, TOKEN } from "@/test/support/workspace";
import { STAMP, script } from "./model";
import { wheelhouse } from "./products/wheelhouse";
import { type Run, withServer } from "./run";
import { stream } from "./session-measures";
import { median, now, percentile } from "./stats";

const REQUESTS = 40;

/** Sends a message to a new session, and follows a session's turn to its end. */
interface ScriptInterface {
  send(prompt: string): Promise<string>;
  follow(sessionId: string, onText: (text: string) => void): Promise<unknown>;
}

/** What a script sees through each interface: alone on the server, and while 100 sessions stream. */
export async function chatApi(run: Run): Promise<void> {
  if (run.product !== wheelhouse) return;
  const grpcPort = run.site.port + 100;
  const launch: typeof wheelhouse.launch = (site) => {
    const usual = wheelhouse.launch(site);
    return { ...usual, args: [...usual.args, "--grpc-port", String(grpcPort)] };
  };
  await withServer({ ...run, product: { ...wheelhouse, launch } }, async () => {
    const grpc = grpcInterface(grpcPort);
    const interfaces = Object.entries({ HTTP: httpInterface(run.site.url), gRPC: grpc });
    for (const [name, api] of interfaces) {
      await firstToken(api);
      run.record(`Chat request to first token by ${name}`, await median(15, () => firstToken(api)));
      run.record(`Chunk to client by ${name} at 200 a second, p95`, await chunkLag(api));
    }
    const streaming = stream(run, 100, 300, 20);
    await delay(4000);
    for (const [name, { send }] of interfaces) {
      const times: number[] = [];
      while (times.length < REQUESTS) {
        const sent = now();
        await send(script("api", 1, 0));
        times.push(now() - sent);
        await delay(100);
      }
      run.record(`Chat request by ${name} while 100 sessions stream, p95`, percentile(times, 95));
    }
    await streaming;
    grpc.close();
  });
}

async function firstToken({ send, follow }: ScriptInterface): Promise<number> {
  const sent = now();
  let ms = Number.NaN;
  await follow(await send(script("first", 0, 0)), (text) => {
    if (Number.isNaN(ms) && text.includes("replyfirst")) ms = now() - sent;
  });
  return ms;
}

async function chunkLag({ send, follow }: ScriptInterface): Promise<number> {
  const lags: number[] = [];
  await follow(await send(script("lag", 400, 200)), (text) => {
    for (const [, time] of text.matchAll(STAMP)) lags.push(now() - Number(time));
  });
  return percentile(lags, 95);
}

function httpInterface(url: string): ScriptInterface {
  async function request(path: string, init?: RequestInit): Promise<Response> {
    const response = await fetch(url + path, { ...init, headers: { "x-api-key": TOKEN } });
    if (!response.ok) throw new Error(await response.text());
    return response;
  }
  return {
    async send(prompt) {
      const response = await request("chat", { method: "POST", body: JSON.stringify({ prompt, new_session: true }) });
      return (await response.json()).data.session_id;
    },
    async follow(sessionId, onText) {
      for await (const bytes of (await request(`agent/progress/${sessionId}`)).body ?? [])
        onText(Buffer.from(bytes).toString());
    },
  };
}

function grpcInterface(port: number): ScriptInterface & { close(): void } {
  const { agent } = loadPackageDefinition(loadSync(join(packageRoot, "config/proto/agent.proto"), { keepCase: true }));
  const { AgentService } = agent as { AgentService: ServiceClientConstructor };
  const client = new AgentService(`127.0.0.1:${port}`, credentials.createInsecure()) as unknown as {
    Chat(request: object, headers: Metadata, done: (error: unknown, reply: { session_id: string }) => void): void;
    SubscribeProgress(request: object, headers: Metadata): ClientReadableStream<{ payload: string }>;
    close(): void;
  };
  const metadata = new Metadata();
  metadata.set("x-api-key", TOKEN);
  const chat = promisify(client.Chat.bind(client));
  return {
    send: async (prompt) => (await chat({ prompt, new_session: true }, metadata)).session_id,
    follow(session_id, onText) {
      const events = client.SubscribeProgress({ session_id }, metadata);
      return once(
        events.on("data", ({ payload }) => onText(payload)),
        "end",
      );
    },
    close: () => client.close(),
  };
}
