import { posix } from "node:path";
import picomatch from "picomatch";
import type { ShellWord } from "./syntax";

/** One argument, as the program would get it. */
export interface Word {
  /** The source text, if the value is not known. */
  text: string;
  known: boolean;
  /** The absolute pattern that it came from, or still is if that could not be listed. */
  glob?: string;
}

export interface Surroundings {
  cwd: string;
  home: string;
  /** The names in a folder, or null where the guard does not look. */
  list(folder: string): Promise<string[] | null>;
}

const MAX_BRACE_WORDS = 1000;
const MAX_GLOB_MATCHES = 5000;
const MAX_PATTERN_CHARS = 4096;
const MAX_STARS = 6;

/** Expands braces, `~`, `$HOME`, `$PWD` and globs as a shell would. Any other expansion leaves the word unknown. */
export async function expandWord(word: ShellWord, around: Surroundings): Promise<Word[]> {
  const unknown = [{ text: word.source, known: false }];
  const values = new Map([
    ["HOME", around.home],
    ["PWD", around.cwd],
  ]);
  let pattern = "";
  for (const piece of word.pieces) {
    const text = piece.type === "text" ? piece.text : piece.type === "variable" ? values.get(piece.name) : undefined;
    if (text === undefined) return unknown;
    // Outside quotes, the shell splits and globs a value.
    if (piece.type === "variable" && !word.source.startsWith('"') && /[\s*?[]/.test(text)) return unknown;
    pattern += piece.type === "text" && !piece.quoted ? text : protect(text);
  }
  if (!/[{~*?[]/.test(bare(pattern))) return [{ text: unprotect(pattern), known: true }];
  const alternatives = pattern.length > MAX_PATTERN_CHARS ? null : expandBraces(pattern);
  if (!alternatives) return unknown;
  const words: Word[] = [];
  for (const alternative of alternatives) {
    const located = alternative.replace(/^(\w+=)?~(?=\/|$)/, (_, name = "") => name + protect(around.home));
    const matches = located.startsWith("~") ? null : await expandGlob(located, around);
    if (!matches) return unknown;
    words.push(...matches);
  }
  return words;
}

function protect(text: string): string {
  return text.replace(/[\\{},~*?[\]]/g, "\\$&");
}

function unprotect(pattern: string): string {
  return pattern.replace(/\\(.)/gs, "$1");
}

/** The pattern with its protected characters blanked out, and the same length. */
function bare(pattern: string): string {
  return pattern.replace(/\\./gs, "__");
}

function expandBraces(pattern: string): string[] | null {
  const done: string[] = [];
  const pending = [pattern];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (done.length + pending.length > MAX_BRACE_WORDS) return null;
    const text = next;
    const group = [...bare(text).matchAll(/\{([^{}]*)\}/g)].find((match) => /,|\.\./.test(match[1] ?? ""));
    if (!group) {
      // Braces around braces, as in `{a,{b}}`, would still expand.
      if (/^[^{]*\{[^,]*,.*\}/s.test(bare(text))) return null;
      done.push(text);
      continue;
    }
    const end = group.index + group[0].length;
    const choices = choicesOf(text.slice(group.index + 1, end - 1));
    if (!choices) return null;
    for (const choice of choices.reverse()) pending.push(text.slice(0, group.index) + choice + text.slice(end));
  }
  return done.filter((text) => text !== "");
}

function choicesOf(body: string): string[] | null {
  if (bare(body).includes(",")) {
    let position = 0;
    return bare(body)
      .split(",")
      .map(({ length }) => {
        position += length + 1;
        return body.slice(position - length - 1, position - 1);
      });
  }
  const range = /^(0|[1-9]\d*)\.\.([1-9]\d*)$/.exec(body);
  const length = Number(range?.[2]) - Number(range?.[1]) + 1;
  return length > 0 && length <= MAX_BRACE_WORDS
    ? Array.from({ length }, (_, step) => `${Number(range?.[1]) + step}`)
    : null;
}

async function expandGlob(pattern: string, { cwd, list }: Surroundings): Promise<Word[] | null> {
  const text = unprotect(pattern);
  if (!isGlob(pattern)) return [{ text, known: true }];
  const glob = posix.resolve(cwd, text);
  let paths = [""];
  for (const [index, segment] of pattern.split("/").entries()) {
    const parents = paths.map((path) => (index === 0 ? "" : `${path}/`));
    if (!isGlob(segment)) {
      paths = parents.map((parent) => parent + unprotect(segment));
      continue;
    }
    if (segment.split(/\*+/).length > MAX_STARS) return null;
    const matches = picomatch(segment, {
      nobrace: true,
      noextglob: true,
      noglobstar: true,
      nonegate: true,
      posix: true,
    });
    paths = [];
    for (const parent of parents) {
      const names = await list(parent.startsWith("/") ? parent : `${cwd}/${parent}`);
      if (!names) return [{ text, known: true, glob }];
      for (const name of names) if (matches(name)) paths.push(parent + name);
      if (paths.length > MAX_GLOB_MATCHES) return null;
    }
  }
  return (paths.length > 0 ? paths : [text]).map((path) => ({ text: path, known: true, glob }));
}

function isGlob(pattern: string): boolean {
  return /[*?]|\[.*\]/s.test(bare(pattern));
}
