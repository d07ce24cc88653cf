import { expect, test } from "vitest";
import { patchLines } from "@/lib/text/patch";
import { rowsOf } from "./rows";

const message = (id, visibility = "visible") => ({ id, text: id, visibility });
const turn = (id, fields) => ({
  id,
  messages: [message(`${id}-message`)],
  parts: [],
  outcome: { reason: "completed" },
  config: { backend: "builtin" },
  ...fields,
});
const kinds = (turns) => rowsOf(turns).map((row) => (row.type === "part" ? row.part.type : row.type));

test("hidden and silent messages make no row, and their replies do", () => {
  const messages = [message("a", "hidden"), message("b", "silent")];
  const aside = { type: "aside", id: "c", message: message("c", "hidden") };
  expect(kinds([turn("1", { messages, parts: [aside] })])).toEqual([]);
  expect(kinds([turn("1", { messages, parts: [{ type: "text", id: "t", text: "Done" }] })])).toEqual([
    "text",
    "ending",
  ]);
});

test("a call that waits for approval is shown once", () => {
  const tool = { type: "tool", id: "call" };
  const request = { type: "permission", id: "request", toolCallId: "call", resolution: null };
  expect(kinds([turn("1", { outcome: null, parts: [tool, request] })])).toEqual(["message", "permission"]);
  expect(kinds([turn("1", { outcome: null, parts: [tool, { ...request, resolution: "cancelled" }] })])).toEqual([
    "message",
    "tool",
    "permission",
  ]);
});

test("a change of agent is marked between the turns", () => {
  expect(kinds([turn("1", {}), turn("2", { config: { backend: "gemini" } })])).toEqual([
    "message",
    "ending",
    "handover",
    "message",
    "ending",
  ]);
});

test("patch lines are numbered through several hunks, also when the patch is cut off", () => {
  expect(
    patchLines("@@ -1,2 +1,3 @@\n a\r\n--- b\n+c\n\\ No newline at end of file\n+d\n@@ -9,5 +10,5 @@\n e\n-f"),
  ).toEqual([
    { kind: "context", text: "a", number: 1 },
    { kind: "removed", text: "-- b", number: 2 },
    { kind: "added", text: "c", number: 2 },
    { kind: "added", text: "d", number: 3 },
    { kind: "gap", text: "", number: 0 },
    { kind: "context", text: "e", number: 10 },
    { kind: "removed", text: "f", number: 10 },
  ]);
});
