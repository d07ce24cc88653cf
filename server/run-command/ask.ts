import { createInterface } from "node:readline/promises";
import type { Answer } from "@/lib/session/inputs";
import type { RequestPart } from "@/lib/session/types";

/** A model's text must not steer the terminal, least of all while a person decides on it. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}

/** Asks at the terminal. With nobody there, the answer is no. */
export async function askAtTerminal(request: RequestPart): Promise<Answer> {
  const subject = printable(
    request.type === "permission" ? `${request.reason}\n  ${request.detail}` : "The agent has a question.",
  );
  if (!process.stdin.isTTY) {
    console.error(`Rejected, since nobody can be asked: ${subject}\nSee --mode in wheelhouse run --help.`);
    return { kind: "reject" };
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  terminal.on("SIGINT", () => process.emit("SIGINT"));
  try {
    if (request.type === "permission") {
      return { kind: /^y/i.test(await terminal.question(`${subject}\nAllow? [y/N] `)) ? "allow" : "reject" };
    }
    const answers: string[][] = [];
    for (const { prompt, options } of request.questions) {
      answers.push([await terminal.question(printable(`${[prompt, ...options].join("\n  - ")}\n> `))]);
    }
    return { kind: "reply", answers };
  } finally {
    terminal.close();
  }
}
