import fc from "fast-check";
import { expect, test } from "vitest";
import { modeSchema } from "@/lib/session/inputs";
import { expandWord } from "@/server/policy/shell/expand";
import { parseScript } from "@/server/policy/shell/parse";
import { guardedProject } from "./project";
import { DOUBTFUL, EVERYDAY, FORBIDDEN, READ_ONLY } from "./spellings";

test.each([
  [
    "forbidden commands are denied in every mode",
    FORBIDDEN,
    { ask: /deny/, accept_edits: /deny/, plan: /deny/, autonomous: /deny/ },
  ],
  [
    "doubtful commands never run unasked",
    DOUBTFUL,
    { ask: /ask|deny/, accept_edits: /ask|deny/, plan: /ask|deny/, autonomous: /ask|deny/ },
  ],
  [
    "everyday commands are not denied",
    EVERYDAY,
    { ask: /ask/, accept_edits: /ask|allow/, plan: /deny/, autonomous: /allow/ },
  ],
  [
    "read-only commands run in every mode",
    READ_ONLY,
    { ask: /allow/, accept_edits: /allow/, plan: /allow/, autonomous: /allow/ },
  ],
])("%s", async (_, commands, expected) => {
  const { judge } = await guardedProject();
  const wrong = [];
  for (const command of commands) {
    for (const mode of modeSchema.options) {
      const verdict = await judge(mode, command);
      if (!expected[mode].test(verdict.decision))
        wrong.push(`${command} → ${mode}: ${Object.values(verdict).join(" ")}`);
    }
  }
  expect(wrong).toEqual([]);
});

const single = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;
const double = (text: string) => `"${text.replace(/[$`"\\]/g, "\\$&")}"`;
const backslashed = (text: string) => text.replace(/[^\p{L}\n]/gu, "\\$&").replaceAll("\n", "'\n'");
const characters = fc.constantFrom(..."ab-/.=é界🙂 \t\n'\"\\$`;&|<>(){}[]*?~#!,");
const fragment = fc.tuple(
  fc.string({ unit: characters, minLength: 1, maxLength: 5 }),
  fc.constantFrom(single, double, backslashed),
);

test("however arguments are quoted, the parser reads them exactly or says that it cannot", async () => {
  let exact = 0;
  const around = { cwd: "/project", home: "/home", list: async () => [] };
  await fc.assert(
    fc.asyncProperty(fc.array(fc.array(fragment, { minLength: 1, maxLength: 3 }), { maxLength: 3 }), async (args) => {
      const script = await parseScript(
        ["tool", ...args.map((arg) => arg.map(([text, quote]) => quote(text)).join(""))].join(" "),
      );
      const words = (await Promise.all(script.commands[0]?.words.map((word) => expandWord(word, around)) ?? [])).flat();
      if (script.doubts.length > 0 || words.some(({ known }) => !known)) return;
      expect(script.commands).toHaveLength(1);
      expect(words.map(({ text }) => text)).toEqual(["tool", ...args.map((arg) => arg.map(([text]) => text).join(""))]);
      exact++;
    }),
    { seed: 5, numRuns: 1500 },
  );
  expect(exact).toBeGreaterThan(1000);
});

test("no nesting or neighbouring text gets a forbidden command allowed", async () => {
  const { decide } = await guardedProject();
  const wrappers = fc.constantFrom<(inner: string) => string>(
    (inner) => `sh -c ${single(inner)}`,
    (inner) => `eval ${double(inner)}`,
    (inner) => `env A=1 timeout 5 bash -c ${backslashed(inner)}`,
    (inner) => `echo "$( ${inner}\n)"`,
    (inner) => `echo \`${inner.replace(/[`\\$]/g, "\\$&")}\``,
    (inner) => `cat <( ${inner}\n)`,
    (inner) => `if true; then ${inner}\nfi`,
    (inner) => `{ ${inner}\n} 2>/dev/null`,
    (inner) => `cat <<END${inner.length}\n$( ${inner}\n)\nEND${inner.length}`,
  );
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom("rm -rf /", "pnpm publish", "\\sudo id"),
      fc.array(wrappers, { maxLength: 3 }),
      fragment,
      fc.constantFrom(";", "\n", "&&", "|", " & ", " # note\n", "\r\n"),
      async (command, layers, [text, quote], separator) => {
        const script = `echo ${quote(text)}${separator}${layers.reduce((inner, wrap) => wrap(inner), command)}`;
        expect(await decide("autonomous", script)).not.toBe("allow");
      },
    ),
    { seed: 5, numRuns: 600 },
  );
});

test("text that is too long, too deep or not shell asks instead of failing", async () => {
  const { judge, decide } = await guardedProject();
  for (const command of [
    `echo ${"a".repeat(300_000)}`,
    `${"( ".repeat(5000)}ls${" )".repeat(5000)}`,
    `${"env ".repeat(100)}ls`,
    `touch ${"{a,b}".repeat(40)}`,
    "ls\r# ; rm -rf /",
    `touch ${"{".repeat(2000)}${",".repeat(2000)}}}`,
    `touch ${"a ".repeat(50_000)}`,
    "ls \0",
    "",
  ]) {
    expect(await judge("autonomous", command), command.slice(0, 20)).toMatchObject({ decision: "ask", always: null });
  }
  expect(await judge("autonomous", "ls;".repeat(60_000))).toMatchObject({
    reason: expect.stringContaining("intricate"),
  });
  expect(await decide("autonomous", `cat > b <<'EOF'\n${"const a = f(b) + 1;\n".repeat(9000)}EOF`)).toBe("allow");
  expect(await decide("ask", "\uFEFF  ls\r\npwd\r\n")).toBe("allow");
});
