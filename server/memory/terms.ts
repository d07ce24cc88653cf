import { createHash } from "node:crypto";
import type { EpisodeFields, EpisodeQuery } from "@/lib/memory";

const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Script=Thai}ー]+/gu;
const WORD = /[\p{L}\p{N}\p{M}]+/gu;

/**
 * Scripts that put no spaces between words are indexed by each character and each pair of neighbours. Each word starts
 * with its scope's number, so that another scope's episodes cost a search nothing.
 */
export function indexTerms(scope: string, { content, type, group_id }: Omit<EpisodeFields, "source">): string {
  const prefix = numberOf(scope);
  const words = split(content, (characters) => [...characters, ...pairs(characters)]).map((word) => prefix + word);
  return [...words, numberOf(`type ${type}`), numberOf(`group ${group_id}`)].join(" ");
}

/** Full-text expressions for a query's filters. They let the index skip to the few episodes of a small group. */
export function filterTerms({ types, group_id }: EpisodeQuery): string[] {
  return [
    ...(types?.length ? [anyOf(types.map((type) => numberOf(`type ${type}`)))] : []),
    ...(group_id ? [anyOf([numberOf(`group ${group_id}`)])] : []),
  ];
}

/** A full-text expression for each word. Of too many, the first and last are kept: a pasted log sits between them. */
export function queryTerms(scopes: string[], text: string, limit: number): string[] {
  const prefixes = scopes.map(numberOf);
  const words = [...new Set(split(text, (characters) => (characters.length > 1 ? pairs(characters) : characters)))];
  words.splice(limit / 2, words.length - limit);
  return words.map((word) => anyOf(prefixes.map((prefix) => prefix + word)));
}

function anyOf(terms: string[]): string {
  return `(${terms.map((term) => `"${term}"`).join(" OR ")})`;
}

/** Ten digits, which stemming leaves alone. */
function numberOf(name: string): string {
  return String(createHash("sha256").update(name).digest().readUInt32BE()).padStart(10, "0");
}

function split(text: string, termsOfRun: (characters: string[]) => string[]): string[] {
  const spaced = text
    .normalize("NFKC")
    .toLowerCase()
    .replace(UNSPACED, (run) => ` ${termsOfRun([...run]).join(" ")} `);
  return spaced.match(WORD) ?? [];
}

function pairs(characters: string[]): string[] {
  return characters.slice(1).map((character, index) => characters[index] + character);
}
