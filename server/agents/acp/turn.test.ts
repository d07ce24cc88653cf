import { expect, onTestFinished, test, vi } from "vitest";
import { claude } from "./profiles/claude";
import { Turn } from "./turn";

function startTurn() {
  const updates = [];
  const host = { emit: (update) => updates.push(update) };
  const turn = new Turn({ name: "Agent", profile: claude, root: "/project", host }, new AbortController().signal);
  const say = (text) => turn.receive({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
  return { turn, updates, say };
}

test("a long silence is reported, until the model is heard", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { turn, updates, say } = startTurn();
  vi.advanceTimersByTime(10_000);
  say("Here");
  turn.end(false);
  expect(updates).toMatchObject([
    { type: "progress", text: expect.stringContaining("still waiting") },
    { type: "progress", text: null },
    { type: "text", text: "Here" },
  ]);
});

test("text that only looks like an error is not lost", () => {
  const { turn, updates, say } = startTurn();
  say("API Error: ");
  say("is how the log line starts. ");
  say("API Error: again");
  turn.end(false);
  expect(updates.map(({ text }) => text).join("")).toBe("API Error: is how the log line starts. API Error: again");
});
