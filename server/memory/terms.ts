const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Script=Thai}ー]+/gu;
const WORD = /[\p{L}\p{N}\p{M}]+/gu;

/** Scripts that put no spaces between words are indexed by each character and each pair of neighbours. */
export function indexTerms(text: string): string {
  return split(text, (characters) => [...characters, ...pairs(characters)]).join(" ");
}

export function queryTerms(text: string): string[] {
  return [...new Set(split(text, (characters) => (characters.length > 1 ? pairs(characters) : characters)))];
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
