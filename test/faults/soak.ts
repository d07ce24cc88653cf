// Steady mixed use of the built server, and a verdict on whether what it holds stays flat.
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { parseArgs } from "node:util";
import { FIRST_TEXT, fileText, SAVED_FILE, UNSAVED_FILE } from "./content";
import { descendantsOf } from "./processes";
import { startRig, untilNone } from "./rig";
import { Tab } from "./tab";

const SAMPLES = 40;
/** Code is still being loaded and compiled during these, so the clock starts after them. */
const WARM_UP_CYCLES = 50;
const REST_MS = 500;
/** How much each measure may rise from the first third of the samples to the last third. */
const ALLOWED_RISE = { heap: 2, buffers: 2, rss: 16, handles: 2, descriptors: 2, processes: 1 };

const { values } = parseArgs({ options: { minutes: { type: "string", default: "20" } } });
const duration = Number(values.minutes) * 60_000;
if (!(duration > 0)) throw new Error("--minutes must be a positive number.");

const rig = await startRig({ cli: join(import.meta.dirname, "probed-server.mjs") });
const { server } = rig;
const { api, workspaceId } = server;
/** Stays open throughout, as a person's tab does. */
const resident = await Tab.open(server, UNSAVED_FILE);

/** One session's whole life, with a viewer who comes and goes. */
async function converse(cycle: number, backend: string, kinds: string[]): Promise<void> {
  const { page } = resident;
  const sessionId = page.upcomingSessionId();
  const upload = await resident.fetch("uploads?name=notes.txt", { method: "POST", body: fileText(cycle) });
  const attachments = [await upload.json()];
  const config = { backend, model: null, mode: "autonomous" } as const;
  const visitor = await Tab.open(server, SAVED_FILE);
  for (const [index, kind] of kinds.entries()) {
    await page.sendMessage({ text: `${kind}-${cycle};`, attachments: attachments.splice(0), config });
    visitor.page.openSession(sessionId);
    await untilNone(() => [!visitor.session?.turns[index]?.outcome && `the ${kind} turn`]);
    const { outcome } = visitor.session.turns[index];
    if (outcome.reason !== "completed") throw new Error(`A turn ended as ${JSON.stringify(outcome)}`);
  }
  await coEdit(visitor);
  visitor.close();
  page.openSession(null);
  await page.api.sessions.delete.mutate({ sessionId });
}

async function coEdit({ editor }: Tab): Promise<void> {
  await untilNone(() => [!editor.state.connected && "an editor"]);
  for (let at = 0; at < 20; at++) editor.edit([{ start: at, end: at, text: "x" }]);
  editor.edit([{ start: 0, end: editor.length, text: FIRST_TEXT }]);
  await editor.act({ kind: "save" });
  resident.editor.edit([{ start: 0, end: 1, text: "T" }]);
}

async function runInTerminal(): Promise<void> {
  const { id } = await api.terminals.create.mutate({ workspaceId });
  const socket = server.socket("/sockets/terminal", { workspaceId, terminalId: id });
  let output = "";
  await once(
    socket.on("message", (data) => (output += data)),
    "open",
  );
  socket.send(JSON.stringify({ type: "input", data: "seq 2000; echo $((6 * 7))th\r" }));
  await untilNone(() => [!output.includes("42th") && "the terminal"]);
  await api.terminals.close.mutate({ workspaceId, id });
  socket.close();
}

async function search(): Promise<void> {
  await api.files.find.query({ workspaceId, query: "saved" });
  await api.sessions.search.query({ workspaceId, query: "talk" });
  await new Promise<void>((onComplete, onError) =>
    api.search.find.subscribe({ workspaceId, pattern: "file" }, { onComplete, onError }),
  );
}

async function sample(): Promise<typeof ALLOWED_RISE> {
  const from = server.output().length;
  const find = () => /^sample (.*)\n/m.exec(server.output().slice(from))?.[1];
  process.kill(server.pid(), "SIGUSR2");
  await untilNone(() => [!find() && "a sample"]);
  return { ...JSON.parse(find()), processes: descendantsOf(server.pid()).length };
}

const median = (numbers: number[]): number => numbers.sort((a, b) => a - b)[Math.floor(numbers.length / 2)];
const rounded = (number: number): number => Math.round(number * 10) / 10;

const samples: (typeof ALLOWED_RISE)[] = [];
let startedAt = Date.now();
let cycles = 0;
try {
  console.log(["minute", "cycles", ...Object.keys(ALLOWED_RISE)].join("\t"));
  while (samples.length < SAMPLES) {
    cycles++;
    await Promise.all([converse(cycles, "builtin", ["write", "edit", "job"]), runInTerminal(), search()]);
    await converse(cycles, "mock", ["stream"]);
    rmSync(join(server.folder, "written"), { recursive: true });
    await pause(REST_MS);
    if (cycles <= WARM_UP_CYCLES) startedAt = Date.now();
    const elapsed = Date.now() - startedAt;
    if (elapsed < (duration * (samples.length + 1)) / SAMPLES) continue;
    samples.push(await sample());
    console.log([elapsed / 60_000, cycles, ...Object.values(samples.at(-1))].map(rounded).join("\t"));
  }
} finally {
  resident.close();
  await rig.close();
  process.stderr.write(server.output().replace(/^sample .*\n/gm, ""));
}

const third = Math.floor(SAMPLES / 3);
const verdicts = Object.entries(ALLOWED_RISE).map(([measure, allowed]) => {
  const [early, late] = [samples.slice(0, third), samples.slice(-third)].map((part) =>
    median(part.map((s) => s[measure])),
  );
  return { measure, early: rounded(early), late: rounded(late), allowed, flat: late - early <= allowed };
});
console.table(verdicts);
const growing = verdicts.filter(({ flat }) => !flat).map(({ measure }) => measure);
console.log(growing.length > 0 ? `Growing: ${growing.join(", ")}.` : `Flat over ${cycles} cycles. Memory is in MiB.`);
process.exitCode = growing.length > 0 ? 1 : 0;
