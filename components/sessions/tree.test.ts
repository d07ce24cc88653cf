import { expect, test } from "vitest";
import { listRows } from "./tree";

const session = (id, more = {}) => ({
  id,
  title: id,
  archived: false,
  task: { createdAt: Number(id.at(-1)) },
  ...more,
});
const SESSIONS = [
  session("sub2", { parentId: "main" }),
  session("right2", { comparisonId: "race" }),
  session("main"),
  session("sub1", { parentId: "main" }),
  session("left1", { comparisonId: "race" }),
  session("helper", { parentId: "left1" }),
  session("orphan", { parentId: "gone" }),
  session("old", { archived: true }),
  session("oldSub", { parentId: "old" }),
];
const outline = (wanted, withChildren) =>
  listRows(SESSIONS, wanted, withChildren).map(({ key, depth = 0 }) => "-".repeat(depth) + key);

test("sub-agents and compared sessions are nested, and go to the archive with their parent", () => {
  expect(outline(({ archived }) => !archived, true).join(" ")).toBe(
    "race -left1 --helper -right2 main -sub1 -sub2 orphan",
  );
  expect(outline(({ archived }) => archived, true)).toEqual(["old", "-oldSub"]);
  expect(outline(({ id }) => id === "sub1" || id === "left1", false)).toEqual(["sub1", "left1"]);
});
