import { BlockList } from "node:net";
import fc from "fast-check";
import { expect, test } from "vitest";
import { privateRanges } from "./ranges";

function listOf(ranges: string[]) {
  const list = new BlockList();
  for (const [address, prefix = 32] of ranges.map((range) => range.split("/"))) list.addSubnet(address, Number(prefix));
  return list;
}

test("exactly the private addresses that are not allowed are closed", () => {
  const byte = fc.constantFrom(0, 1, 16, 31, 64, 168, 255);
  const address = fc.tuple(fc.constantFrom(8, 10, 100, 172, 192), byte, byte, byte).map((parts) => parts.join("."));
  const range = fc.tuple(address, fc.constantFrom("", "/1", "/8", "/12", "/24", "/31")).map((parts) => parts.join(""));
  const all = listOf(["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10"]);
  fc.assert(
    fc.property(fc.array(range, { maxLength: 3 }), fc.array(address), (allowed, others) => {
      const [closed, open] = [listOf(privateRanges(allowed)), listOf(allowed)];
      for (const each of [...others, ...allowed.map((text) => text.split("/")[0])]) {
        expect(closed.check(each)).toBe(all.check(each) && !open.check(each));
      }
    }),
    { seed: 1 },
  );
  expect(listOf(privateRanges(["10.0.2.200"])).check("10.0.2.3")).toBe(false);
});
