import fc from "fast-check";
import { expect, test } from "vitest";
import { createRedactor } from "./redactor";

test("known secrets and what is shaped like one are masked, and the rest of a command stays", () => {
  const { redact, remember } = createRedactor({ OPENAI_API_KEY: " from-a-variable\n", HOME: "/home/somebody" });
  remember('stored "value"');
  for (const [text, expected] of [
    ["echo from-a-variable /home/somebody", "echo [redacted] /home/somebody"],
    [JSON.stringify('a stored "value"'), '"a [redacted]"'],
    ['curl -H "Authorization: Bearer abcdefgh.ijk" x', 'curl -H "Authorization: Bearer [redacted]" x'],
    ["PGPASSWORD='hunter22' psql", "PGPASSWORD='[redacted]' psql"],
    ["deploy --token abcd1234 --now", "deploy --token [redacted] --now"],
    ["git clone https://me:pa55@git.test/a", "git clone https://me:[redacted]@git.test/a"],
    ['{"apiKey":"abcd1234"}', '{"apiKey":"[redacted]"}'],
    [`use sk-${"a".repeat(30)}`, "use [redacted]"],
    ["TOKEN=$(cat file); TOKEN=abcd;rm x", "TOKEN=$(cat file); TOKEN=[redacted];rm x"],
  ])
    expect(redact(text)).toBe(expected);
});

test("a log line is still JSON afterwards", () => {
  const { redact } = createRedactor({});
  const piece = fc.constantFrom("token", "Bearer ", "=", ":", '"', "\\", "\n", "://", "@", "abcdefgh", " ", "sk-");
  const text = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(text, fc.oneof(text, fc.integer(), fc.boolean(), fc.constant(null)), (msg, token) => {
      expect(Object.keys(JSON.parse(redact(JSON.stringify({ msg, token }))))).toEqual(["msg", "token"]);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
