import { join } from "node:path";
import { credentials, loadPackageDefinition, Metadata } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { onTestFinished } from "vitest";
import { scriptedModel } from "@/test/support/stand-ins";
import { startTeam } from "@/test/support/team";
import { packageRoot } from "@/test/support/workspace";

export const { AgentService } = loadPackageDefinition(
  loadSync(join(packageRoot, "config/proto/agent.proto"), { keepCase: true }),
).agent as Record<string, never>;

/** A team with the scripted model and gRPC. `grpc` gives a call's stream, if it has one, and its final status. */
export async function startFullTeam(options = {}) {
  const model = await scriptedModel();
  const team = await startTeam({ grpcPort: 0, files: { "a.txt": "one\n" }, ...options, env: model.env });
  const client = new AgentService(`127.0.0.1:${team.services.config.grpcPort}`, credentials.createInsecure());
  onTestFinished(() => client.close());
  function grpc(method, request, key) {
    const metadata = new Metadata();
    if (key) metadata.set("x-api-key", key);
    const call = client[method](request, metadata, ...(client[method].responseStream ? [] : [() => {}]));
    call.on("error", () => {}).on("data", () => {});
    return { call, status: new Promise((resolve) => call.on("status", ({ code }) => resolve(code))) };
  }
  return Object.assign(team, { model, grpc });
}

/** Resolves to the status that a socket's upgrade got. */
export function upgradeStatus(socket) {
  return new Promise((resolve) => {
    socket.on("open", () => resolve(101));
    socket.on("unexpected-response", (_, response) => resolve(response.resume().statusCode));
  });
}

export const closed = (socket) => new Promise((resolve) => socket.once("close", resolve));

export const keyOf = async (person) => (await person.api.account.createKey.mutate({ name: "test" })).key;
