import { expect, test, vi } from "vitest";
import { create } from "zustand";
import { startApp } from "@/test/support/app";
import { openChat } from "@/test/support/chat";
import { scriptedModel } from "@/test/support/stand-ins";
import { createStorage } from "@/test/support/storage";

const config = { backend: "builtin", model: null, mode: "ask" };

async function startWithModel() {
  const model = await scriptedModel();
  return startApp({ env: model.env });
}

/** Loads the store as a page does, talking to a real server. `calls` replaces some of the session calls. */
async function loadPage(app, { sessionId = null, storage = createStorage(), calls = {} } = {}) {
  const useSessionId = create(() => sessionId);
  const { watch, send, turns } = app.api.sessions;
  vi.resetModules();
  vi.stubGlobal("localStorage", storage);
  vi.stubGlobal("requestAnimationFrame", setImmediate);
  vi.stubGlobal("cancelAnimationFrame", clearImmediate);
  vi.doMock("@/components/api/boot", () => ({ workspaceId: app.workspaceId, storageScope: app.workspaceId }));
  vi.doMock("@/components/api/client", () => ({
    api: { sessions: { watch, send, turns, ...calls } },
    wasRefused: (error) => Boolean(error.data),
  }));
  vi.doMock("@/components/shell/route", () => ({ useSessionId, openSession: (id) => useSessionId.setState(id, true) }));
  const store = await import("./store");
  const { useOutbox } = await import("./outbox");
  return { ...store, storage, pending: () => useOutbox.getState().messages };
}

const sent = (session) => session && [...session.turns.flatMap((turn) => turn.messages), ...session.head.queue];
const texts = (session) => sent(session)?.map(({ text }) => text);
const never = { mutate: () => new Promise(() => {}) };

test("a first message has its session and its bubble before the server has answered", async () => {
  const page = await loadPage(await startWithModel());
  const sending = page.sendMessage({ text: "hello", attachments: [], config });
  expect(page.pending()).toMatchObject([{ text: "hello", sessionId: page.openSessionId() }]);
  await sending;
  await expect.poll(() => texts(page.currentSession())).toEqual(["hello"]);
  expect(page.pending()).toEqual([]);
  expect(Object.keys(page.storage)).toEqual([]);
});

test("a refused first message rejects and returns to the page for a new session", async () => {
  const page = await loadPage(await startWithModel());
  await expect(page.sendMessage({ text: "x".repeat(1_000_001), attachments: [], config })).rejects.toThrow("at most");
  expect(page.openSessionId()).toBeNull();
  expect(page.pending()).toEqual([]);
});

test("messages whose acknowledgement was lost are sent after a reload, in order and once", async () => {
  const app = await startWithModel();
  let stored;
  const send = {
    mutate(input) {
      stored = app.api.sessions.send.mutate(input);
      return never.mutate();
    },
  };
  const first = await loadPage(app, { calls: { send } });
  for (const text of ["one", "two", "three"]) void first.sendMessage({ text, attachments: [], config });
  await stored;

  const second = await loadPage(app, { sessionId: first.openSessionId(), storage: first.storage });
  await expect.poll(second.pending).toEqual([]);
  expect(texts(second.currentSession())).toEqual(["one", "two", "three"]);
});

test("a message refused after a reload keeps its text, and does not bring a deleted session back", async () => {
  const app = await startWithModel();
  const { sessionId, say } = openChat(app);
  await say("start");
  const first = await loadPage(app, { sessionId, calls: { send: never } });
  void first.sendMessage({ text: "too late", attachments: [], config });
  await app.api.sessions.delete.mutate({ sessionId });

  const second = await loadPage(app, { sessionId, storage: first.storage });
  await expect
    .poll(second.pending)
    .toMatchObject([{ text: "too late", status: "refused", refusal: expect.stringContaining("does not exist") }]);
  await expect.poll(() => second.useOpenSession.getState().status).toBe("missing");
});

test("a page of earlier turns that an undo has outdated is dropped", async () => {
  const app = await startWithModel();
  const chat = openChat(app);
  const made = [];
  for (let n = 0; n < 23; n++) made.push(await chat.say(`message ${n}`));
  await app.restart();
  let undoOnce = () => chat.undo(made[2]);
  const turns = {
    async query(input) {
      const stale = await app.api.sessions.turns.query(input);
      await undoOnce();
      undoOnce = () => {};
      await expect.poll(() => page.currentSession().head.turnCount).toBe(2);
      return stale;
    },
  };
  const page = await loadPage(app, { sessionId: chat.sessionId, calls: { turns } });
  await expect.poll(() => page.currentSession()?.turns[0].index).toBe(3);

  await page.loadEarlierTurns();
  expect(texts(page.currentSession())).toEqual([]);
  await page.loadEarlierTurns();
  expect(texts(page.currentSession())).toEqual(["message 0", "message 1"]);
});
