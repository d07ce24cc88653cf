import fc from "fast-check";
import { nanoid } from "nanoid";
import { expect, test, vi } from "vitest";
import { reduce } from "@/lib/session/reducer";
import { startApp } from "@/test/support/app";
import { SessionLog } from "./log";
import { SessionStore } from "./store";
import { newHead, openTurn } from "./summary";

const config = { backend: "builtin", model: null, mode: "ask" };
const message = (text) => ({
  id: nanoid(),
  text,
  attachments: [],
  visibility: "visible",
  author: { id: "a", name: "A" },
  at: 1,
});

async function setUp() {
  const { services, workspaceId } = await startApp();
  const store = new SessionStore(services.db);
  const newLog = (workspace = workspaceId) => {
    const log = new SessionLog(
      store,
      services.log,
      { seq: 0, head: newHead(nanoid(), workspace, config), turns: [] },
      true,
    );
    log.keep();
    log.patch({ title: "A session" });
    return log;
  };
  return { store, newLog, db: services.db };
}

/** An event that is legal in this state, or none. */
function eventFor(state, action, text) {
  const open = openTurn(state);
  if (action === "queue") return { type: "message_queued", message: message(text) };
  if (action === "turn" && open)
    return { type: "turn_ended", outcome: { reason: "stopped" }, context: null, changes: null, at: 2 };
  if (action === "turn")
    return { type: "turn_started", id: nanoid(), messages: [...state.head.queue, message(text)], at: 1 };
  if (action === "undo")
    return !open && state.head.turnCount > 0 && { type: "turns_undone", fromIndex: state.head.turnCount - 1 };
  if (action === "text")
    return open && { type: "text_appended", partType: "text", partId: `p${text.length % 2}`, text };
  if (action === "notice") return open && { type: "part_set", part: { type: "notice", id: "n", level: "info", text } };
}

test("whatever happens, a restart and a viewer who resumes from any number both arrive at the same state", async () => {
  const { store, newLog } = await setUp();
  // Each write runs twice, as after a commit whose answer was lost.
  const write = store.write.bind(store);
  store.write = (batch, options) => write(batch, options).then(() => write(batch, options));
  const step = fc.record({
    action: fc.constantFrom("queue", "turn", "turn", "undo", "text", "text", "notice"),
    text: fc.string({ unit: "grapheme", maxLength: 6 }),
    flush: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 35, size: "max" }), fc.nat(), async (steps, pick) => {
      const log = newLog();
      const states = [log.state];
      for (const { action, text, flush } of steps) {
        const event = eventFor(log.state, action, text);
        if (event) log.append(event);
        states.push(log.state);
        if (!flush) continue;
        await log.flushed();
        const { id, turnCount, redoCount } = log.state.head;
        expect(await store.load(id)).toEqual(log.state);
        expect(await store.turns(id, 0, 99)).toHaveLength(turnCount + redoCount - (openTurn(log.state) ? 1 : 0));
      }
      log.patch({ title: "The end" });
      await log.flushed();
      const from = states[pick % states.length];
      for await (const { update, seq } of log.watch(from.seq, undefined)) {
        expect(seq).toBe(log.state.seq);
        expect(update.events.reduce(reduce, from)).toEqual(log.state);
        break;
      }
    }),
    { seed: 7, numRuns: 60 },
  );
});

test("a viewer too far behind, or ahead, gets a snapshot", async () => {
  const log = (await setUp()).newLog();
  for (let n = 0; n < 2000; n++) log.patch({ title: `${n}` });
  await log.flushed();
  for (const seq of [3, 99_999]) {
    const viewer = log.watch(seq, undefined);
    expect((await viewer.next()).value.update).toEqual({ type: "snapshot", state: log.state });
    await viewer.return();
  }
});

test("while the disk is full nothing unstored is shown, commands are refused, and nothing is lost afterwards", async () => {
  const { store, newLog } = await setUp();
  const log = newLog();
  await log.flushed();
  const write = vi.spyOn(store, "write").mockRejectedValue(new Error("database or disk is full"));
  log.patch({ title: "Written late" });
  await vi.waitFor(() => expect(() => log.assertWritable()).toThrow(/disk is full/), 20_000);
  expect(log.stored.head.title).toBe("A session");
  write.mockRestore();
  await log.flushed();
  expect((await store.load(log.state.head.id)).head.title).toBe("Written late");
  log.assertWritable();
});

test("many sessions share one commit, and one that the database refuses holds up no other", async () => {
  const { store, newLog, db } = await setUp();
  const transaction = vi.spyOn(db, "transaction");
  const logs = Array.from({ length: 30 }, () => newLog());
  for (const log of logs) log.append(eventFor(log.state, "turn", "Go"));
  await Promise.all(logs.map((log) => log.flushed()));
  expect(transaction).toHaveBeenCalledTimes(1);

  const refused = newLog("no-such-workspace");
  for (const log of logs) log.append(eventFor(log.state, "text", "Streamed"));
  await Promise.all(logs.map((log) => log.flushed()));
  for (const log of logs) expect(await store.load(log.state.head.id)).toEqual(log.state);
  await vi.waitFor(() => expect(() => refused.assertWritable()).toThrow(/foreign key/i), 20_000);
  refused.stopRetrying();
  await refused.close("closed");
});

test("a write that is given up is not acknowledged, and nothing after it is stored", async () => {
  const { store, newLog } = await setUp();
  const log = newLog();
  await log.flushed();
  log.stopRetrying();
  vi.spyOn(store, "write").mockRejectedValueOnce(new Error("database or disk is full"));
  log.append(eventFor(log.state, "turn", "Lost"));
  await expect(log.flushed()).rejects.toThrow(/disk is full/);
  log.append(eventFor(log.state, "text", "After the gap"));
  await expect(log.flushed()).rejects.toThrow(/disk is full/);
  expect(await store.load(log.state.head.id)).toEqual(log.stored);
  expect(log.stored.turns).toEqual([]);
});
