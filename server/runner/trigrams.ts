/** A signature is a set of bits, one for each run of three bytes in a file. It is folded in half while it is sparse. */
const MAX_WORDS = 1024;
const MIN_WORDS = 8;
const BITS_PER_TRIGRAM = 2;
/** Files beyond these limits are left out. A signature takes about a twentieth of the size of its file. */
const MAX_FILES = 300_000;
const MAX_TOTAL_WORDS = 8 * 2 ** 20;

const NEWLINE = 10;

/** The bit of the three bytes that end at `end`, blind to ASCII case. */
function bitOf(bytes: Uint8Array, end: number): number {
  const trigram = ((bytes[end - 2] as number) << 16) | ((bytes[end - 1] as number) << 8) | (bytes[end] as number);
  return Math.imul(trigram | 0x202020, 0x9e3779b1) >>> 17;
}

/** Tells which files probably held a text when they were read, from a few hundred bytes about each. */
export class Trigrams {
  readonly #paths: string[] = [];
  /** Where each file's signature starts in `#words`, and last where the next will. */
  readonly #starts = [0];
  #words = new Int32Array(MAX_WORDS);
  readonly #current = new Int32Array(MAX_WORDS);
  #bitsSet = 0;

  /** Reads what `rg --heading --null` prints: for each file its path, a NUL, and whole lines. */
  static async read(output: AsyncIterable<Uint8Array>): Promise<Trigrams> {
    const trigrams = new Trigrams();
    let path: string | undefined;
    let rest = Buffer.alloc(0);
    for await (const chunk of output) {
      rest = Buffer.concat([rest, chunk]);
      for (let nul = rest.indexOf(0); nul >= 0; nul = rest.indexOf(0)) {
        const heading = rest.lastIndexOf(NEWLINE, nul) + 1;
        trigrams.#note(rest.subarray(0, heading));
        if (path !== undefined && !trigrams.#endFile(path)) return trigrams;
        path = rest.toString("utf8", heading, nul);
        rest = rest.subarray(nul + 1);
      }
      const wholeLines = rest.lastIndexOf(NEWLINE) + 1;
      trigrams.#note(rest.subarray(0, wholeLines));
      rest = rest.subarray(wholeLines);
    }
    if (path !== undefined) trigrams.#endFile(path);
    return trigrams;
  }

  get size(): number {
    return this.#paths.length;
  }

  /** Every file that held the text, up to `limit`, and some that did not. Nothing for a text under three bytes. */
  filesWith(text: string, limit: number): string[] {
    const bytes = Buffer.from(text);
    const bits = Array.from({ length: bytes.length - 2 }, (_, index) => bitOf(bytes, index + 2));
    const found: string[] = [];
    for (let file = 0; file < this.size && found.length < limit && bits.length > 0; file++) {
      if (this.#hasAll(file, bits)) found.push(this.#paths[file] as string);
    }
    return found;
  }

  #hasAll(file: number, bits: number[]): boolean {
    const start = this.#starts[file] as number;
    const mask = (this.#starts[file + 1] as number) - start - 1;
    for (const bit of bits) if (!((this.#words[start + ((bit >> 5) & mask)] as number) & (1 << bit))) return false;
    return true;
  }

  #note(bytes: Uint8Array): void {
    const current = this.#current;
    for (let end = 2; end < bytes.length; end++) {
      const bit = bitOf(bytes, end);
      const word = current[bit >> 5] as number;
      if (word & (1 << bit)) continue;
      current[bit >> 5] = word | (1 << bit);
      this.#bitsSet++;
    }
  }

  /** False when there is no room for another file. */
  #endFile(path: string): boolean {
    let length = MIN_WORDS;
    while (length < MAX_WORDS && length * 32 < this.#bitsSet * BITS_PER_TRIGRAM) length *= 2;
    const start = this.#starts[this.size] as number;
    if (start + length > this.#words.length) {
      const grown = new Int32Array(this.#words.length * 2);
      grown.set(this.#words);
      this.#words = grown;
    }
    for (let word = 0; word < MAX_WORDS; word++) {
      const place = start + (word & (length - 1));
      this.#words[place] = (this.#words[place] as number) | (this.#current[word] as number);
    }
    this.#current.fill(0);
    this.#bitsSet = 0;
    this.#paths.push(path);
    this.#starts.push(start + length);
    return this.size < MAX_FILES && start + length + MAX_WORDS <= MAX_TOTAL_WORDS;
  }
}
