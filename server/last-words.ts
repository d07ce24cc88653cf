import { stripVTControlCharacters } from "node:util";
import { within } from "@/lib/waiting";
import type { Process } from "./runner/types";

const MAX_TAIL_CHARS = 2000;
/** A grandchild can hold the pipe open after the process has gone. */
const DRAIN_MS = 200;

/** Drains a helper process's error output. Resolves when it has ended, with how, and the last it wrote there. */
export async function lastWords({ stderr, exited }: Process): Promise<string> {
  const decoder = new TextDecoder();
  let tail = "";
  const drained = (async () => {
    for await (const chunk of stderr) tail = (tail + decoder.decode(chunk, { stream: true })).slice(-MAX_TAIL_CHARS);
  })().catch(() => {});
  const { code, signal } = await exited;
  await within(DRAIN_MS, drained);
  const how = signal ? `It was ended by ${signal}.` : `It exited with code ${code}.`;
  return `${how}\n${stripVTControlCharacters(tail).trim()}`.trim();
}
