import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import WebSocket from "ws";
import { reduce } from "@/lib/session/reducer";
import { startApp } from "@/test/support/app";
import { openChat, replyOf } from "@/test/support/chat";
import { scriptedModel } from "@/test/support/stand-ins";

const MIB = 2 ** 20;
const PIECE = 64 * 1024;
/** Far more than the system's socket buffers take. */
const PIECES = 600;

test("a viewer that stops reading holds up nobody, holds little, and catches up later", async () => {
  const model = await scriptedModel();
  const hold = model.hold();
  model.reply("go", { text: "Start.", hold, rest: "End." });
  const app = await startApp({ env: model.env });
  const chat = openChat(app);
  const sent = await chat.send("go");
  await chat.until(({ turns }) => replyOf(turns[0]) === "Start.");

  // The server runs in this process, so its own sockets can be asked what they have not sent.
  let mostUnsent = 0;
  const { send } = WebSocket.prototype;
  const spy = vi.spyOn(WebSocket.prototype, "send").mockImplementation(function (...args) {
    send.apply(this, args);
    mostUnsent = Math.max(mostUnsent, this.bufferedAmount);
  });
  onTestFinished(() => spy.mockRestore());

  const stalled = app.socket("/trpc");
  onTestFinished(() => stalled.terminate());
  let state;
  stalled.on("message", (frame) => {
    const update = JSON.parse(String(frame)).result?.data?.data;
    if (update?.type === "snapshot") state = update.state;
    if (update?.type === "events") state = update.events.reduce(reduce, state);
  });
  await once(stalled, "open");
  const params = { path: "sessions.watch", input: { sessionId: chat.sessionId } };
  stalled.send(JSON.stringify({ id: 1, method: "subscription", params }));
  await expect.poll(() => state).toBeDefined();
  stalled.pause();

  // Each event replaces the one before, so the traffic is large and the session stays small.
  const { log } = await app.services.sessions.open(chat.sessionId);
  for (let n = 0; n < PIECES; n++) {
    const text = String(n).padEnd(PIECE, ".");
    log.append({ type: "part_set", part: { type: "notice", id: "progress", level: "info", text } });
    const { seq } = log.state;
    await chat.until((seen) => seen.seq >= seq);
  }
  hold.release();
  expect(replyOf(await chat.ended(sent))).toBe("Start.End.");
  expect(state.turns[0].outcome).toBeNull();
  expect(mostUnsent).toBeGreaterThan(0);
  expect(mostUnsent).toBeLessThan(MIB);

  stalled.resume();
  await expect.poll(() => state.turns).toEqual(chat.state.turns);
});
