import { createHash } from "node:crypto";
import { stemmer } from "stemmer";
import type { EpisodeFields, EpisodeQuery } from "@/lib/memory";
import type { Expression } from "./term-index";

const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Script=Thai}ー]+/gu;
const WORD = /[\p{L}\p{N}\p{M}]+/gu;
const LATIN_ACCENTS = /(?<=[a-z])\p{M}+/gu;
/** Longer words are told apart by this much of their start. PostgreSQL takes no term over 2 KB. */
const MAX_WORD_CHARS = 128;

/**
 * Scripts that put no spaces between words are indexed by each character and each pair of neighbours. Each word starts
 * with its scope's number, so that another scope's episodes cost a search nothing.
 */
export function indexTerms(scope: string, { content, type, group_id }: Omit<EpisodeFields, "source">): string {
  const prefix = numberOf(scope);
  const words = split(content, (characters) => [...characters, ...pairs(characters)]).map((word) => prefix + word);
  return [...words, numberOf(`type ${type}`), numberOf(`group ${group_id}`)].join(" ");
}

/** A query's filters as terms. They let the index skip to the few episodes of a small group. */
export function filterTerms({ types, group_id }: EpisodeQuery): Expression {
  return [
    ...(types?.length ? [types.map((type) => numberOf(`type ${type}`))] : []),
    ...(group_id ? [[numberOf(`group ${group_id}`)]] : []),
  ];
}

/** Each word, as its term in each scope. Of too many, the first and last are kept: a pasted log sits between them. */
export function queryTerms(scopes: string[], text: string, limit: number): Expression {
  const prefixes = scopes.map(numberOf);
  const words = [...new Set(split(text, (characters) => (characters.length > 1 ? pairs(characters) : characters)))];
  words.splice(limit / 2, words.length - limit);
  return words.map((word) => prefixes.map((prefix) => prefix + word));
}

function numberOf(name: string): string {
  return String(createHash("sha256").update(name).digest().readUInt32BE()).padStart(10, "0");
}

function split(text: string, termsOfRun: (characters: string[]) => string[]): string[] {
  const spaced = text
    .normalize("NFKD")
    .toLowerCase()
    .replace(LATIN_ACCENTS, "")
    .normalize("NFC")
    .replace(UNSPACED, (run) => ` ${termsOfRun([...run]).join(" ")} `);
  return (spaced.match(WORD) ?? []).map((word) => stemmer(word.slice(0, MAX_WORD_CHARS)));
}

function pairs(characters: string[]): string[] {
  return characters.slice(1).map((character, index) => characters[index] + character);
}
