import releases from "@/config/backends.json" with { type: "json" };
import { agentEnv, installAgents } from "@/test/agents/setup";
import { openChat } from "@/test/support/chat";
import { startModel } from "@/test/support/model";
import { startServer } from "@/test/support/process";
import { memoryOf, withDescendants } from "../processes";

/** The PSS in MiB of each hosted agent's processes, straight after its first turn. */
export async function agentMemory(): Promise<Map<string, number>> {
  const model = await startModel();
  const memory = new Map<string, number>();
  try {
    for (const backend of Object.keys(releases)) {
      const server = await startServer({ env: agentEnv(model, backend) });
      try {
        installAgents(server);
        const { outcome } = await openChat(server, { backend }).say("hello");
        if (outcome?.reason !== "completed") throw new Error(`${backend} failed: ${JSON.stringify(outcome)}`);
        memory.set(backend, memoryOf(withDescendants(server.pid()).slice(1), "Pss"));
      } finally {
        await server.dispose();
      }
    }
  } finally {
    await model.stop();
  }
  return memory;
}
