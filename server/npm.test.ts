import { expect, test } from "vitest";
import { npmError } from "./npm";

test.each(["error", "ERR!"])("the reason is found in lines that begin with npm %s", (word) => {
  const lines = ["code E404", "404 Not Found", "A complete log of this run can be found in: /x"];
  expect(npmError(lines.map((line) => `npm ${word} ${line}\n`).join(""))).toBe("404 Not Found");
});
