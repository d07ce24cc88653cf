import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const WORDS =
  "account buffer client config cursor error event filter format layout parser plugin printer reader router schema server source stream token".split(
    " ",
  );

export interface Probe {
  name: string;
  /** Text on its first line, and nowhere else. */
  marker: string;
}

/** Files with names and text of their own, for the measures to look for. */
export const PROBES: Probe[] = [
  "quince",
  "walrus",
  "zephyr",
  "jigsaw",
  "kumquat",
  "vortex",
  "banjo",
  "fjord",
  "oxbow",
  "gazebo",
  "hyacinth",
  "ukulele",
  "yodel",
  "mohawk",
].map((word) => ({
  name: `${word}-probe.txt`,
  marker: `marker_${[...word].reverse().join("")}`,
}));

export function probePath(index: number): string {
  return `packages/${WORDS[index]}/fixtures/for-the-benchmark/${PROBES[index]?.name}`;
}

/** A committed repository of `count` source files of 1 to 6 KB, three folders deep. The same on every run. */
export function generateWorkspace(folder: string, count: number, env: NodeJS.ProcessEnv): void {
  const word = (n: number): string => WORDS[Math.floor(n) % WORDS.length] ?? "";
  const write = (path: string, text: string): void => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  };
  const code = (n: number): string =>
    Array.from(
      { length: 10 + (n % 50) },
      (_, line) =>
        `export function ${word(n + line)}${n}_${line}(${word(line)}: number): number {\n  return ${word(line)} * ${n + line};\n}\n`,
    ).join("\n");
  for (let n = 0; n < count; n++) {
    write(
      `packages/${word(n)}/${word(n / 20)}${Math.floor(n / 8000) || ""}/${word(n / 400)}-${word(n * 7)}-${n}.ts`,
      code(n),
    );
  }
  for (const [index, { marker }] of PROBES.entries()) write(probePath(index), `${marker}\n${code(49)}`);
  write("README.md", "# A generated workspace\n");
  for (const args of [["init"], ["add", "-A"], ["-c", "gc.auto=0", "commit", "-m", "Generate"]]) {
    execFileSync("git", args, { cwd: folder, env, stdio: "ignore" });
  }
}

/** A name that is in one generated file. No measure opens that file, so no product can answer from an editor's buffer. */
export function searchTerm(round: number): string {
  const n = 777 + round * 613;
  return `${WORDS[n % WORDS.length]}${n}_0`;
}
