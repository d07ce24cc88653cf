import { expect, test } from "vitest";
import { chart } from "@/bench/chart";
import type { Results } from "@/bench/results";
import { tables } from "@/bench/tables";

const results: Results = {
  machine: "a test machine",
  groups: {
    ide: {
      lines: {
        Nearly: { Wheelhouse: 100, OpenCode: 900, "code-server": 199.9, Team: 120 },
        "One <peer>": { Wheelhouse: 10, OpenCode: "failed", "code-server": 1200 },
        Lost: { Wheelhouse: 0, OpenCode: 61 },
        "Lost by nobody": { Wheelhouse: 0, OpenCode: 0 },
        Alone: { Wheelhouse: 2.84 },
      },
      failures: { OpenCode: "It did not show." },
    },
  },
};

test("the tables compare with the best peer that has a figure, and never round up to the goal", () => {
  const lines = tables(results).replaceAll(/ +/g, " ").split("\n");
  expect(lines).toEqual(
    expect.arrayContaining([
      "The goal is met on 2 of 3 lines. Those in bold fall short.",
      "| Nearly | 100 | 900 | 200 | **1.9** |",
      "| One <peer> | 10 | failed | 1,200 | 120 |",
      "| Lost | 0 | 61 | – | ∞ |",
      "| Lost by nobody | 0 | 0 | – | |",
      "- OpenCode in `ide`: It did not show.",
      "| Nearly | 100 | 120 |",
      "| Alone | 2.8 |",
    ]),
  );
});

test("the chart has a bar for each finite ratio", () => {
  const svg = chart(results);
  expect(svg.match(/(?<=<rect class=")(met|short)/g)).toEqual(["short", "met"]);
  expect(svg).toContain("One &lt;peer>");
});
