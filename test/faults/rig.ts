import { setTimeout as pause } from "node:timers/promises";
import { MOCK_AGENT } from "@/test/agents/mock";
import { type ModelRequest, type Reply, startModel } from "@/test/support/model";
import { startServer } from "@/test/support/process";
import { FIRST_TEXT, fileText, replyText, SAVED_FILE, UNSAVED_FILE } from "./content";

/** Far above anything that a loaded machine needs. Only something stuck takes this long. */
const PATIENCE_MS = 60_000;

/** The built server, with the mock agent and a model that does what each message's first word says. */
export async function startRig(options: Parameters<typeof startServer>[0] = {}) {
  const model = await startModel();
  const files = { [SAVED_FILE]: FIRST_TEXT, [UNSAVED_FILE]: FIRST_TEXT };
  const server = await startServer({ ...options, files, git: true, env: { ...model.env, ...options.env } });
  const agent = { name: "Mock", command: MOCK_AGENT };
  await server.api.hostedAgents.save.mutate({ id: "mock", create: true, options: agent });
  let serial = 0;
  const rig = {
    server,
    model,
    /** Changes the model's replies for as long as it is set. */
    spoil: null as ((reply: Reply) => Reply) | null,
    async close() {
      await server.dispose();
      await model.stop();
    },
  };
  model.reply(
    () => true,
    (request) => {
      const reply = replyTo(request, ++serial);
      return rig.spoil?.(reply) ?? reply;
    },
  );
  return rig;
}

export type Rig = Awaited<ReturnType<typeof startRig>>;

function replyTo({ messages, prompt }: ModelRequest, serial: number): Reply {
  const talk = { text: replyText(`r${serial}`), chunkSize: 8, chunkMs: 8 };
  const call = (name: string, input: object): Reply => ({ ...talk, chunkMs: 1, tools: [{ name, input }] });
  if (messages.at(-1)?.role === "tool") {
    const hasRead = messages.findLast(({ role }) => role === "assistant")?.toolCalls[0] === "read_file";
    const edit = { path: SAVED_FILE, old_string: "<end>", new_string: `a${serial}; <end>` };
    return hasRead ? call("edit_file", edit) : talk;
  }
  switch ([...prompt.matchAll(/([a-z]+)-\d+;/g)].at(-1)?.[1]) {
    case "write":
      return call("write_file", { path: `written/${serial}.txt`, content: fileText(serial) });
    case "edit":
      return call("read_file", { path: SAVED_FILE });
    case "shell":
      return call("bash", { command: "sleep 0.2; echo done" });
    case "job":
      return call("bash", { command: "sleep 600", timeout_seconds: 0.1 });
    default:
      return talk;
  }
}

/** Waits until `pending` names nothing, and fails with what it still names if that never happens. */
export async function untilNone(pending: () => unknown[]): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  for (let left = pending().filter(Boolean); left.length > 0; left = pending().filter(Boolean)) {
    if (Date.now() > deadline) throw new Error(`Still waiting: ${left.join("; ")}`);
    await pause(15);
  }
}
