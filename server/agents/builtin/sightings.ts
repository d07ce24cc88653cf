import { fingerprint, type SeenFile } from "./entries";

/** Beyond this the oldest texts are forgotten, and any change to those files then takes a new read. */
const MAX_TEXT_CHARS = 2_000_000;

/** What the model knows of each file. Fingerprints are stored with its history; the texts are in memory only. */
export class Sightings {
  readonly #fingerprints: Map<string, string>;
  readonly #texts = new Map<string, string>();
  #size = 0;

  constructor(stored: SeenFile[]) {
    this.#fingerprints = new Map(stored);
  }

  all(): SeenFile[] {
    return [...this.#fingerprints];
  }

  has(path: string): boolean {
    return this.#fingerprints.has(path);
  }

  add(path: string, text: string): SeenFile {
    const file: SeenFile = [path, fingerprint(text)];
    this.#fingerprints.set(...file);
    this.#forgetText(path);
    this.#texts.set(path, text);
    this.#size += text.length;
    for (const oldest of this.#texts.keys()) {
      if (this.#size <= MAX_TEXT_CHARS) break;
      this.#forgetText(oldest);
    }
    return file;
  }

  /** The text that the model takes a file to hold: `current` unless it saw another, and null if that is forgotten. */
  believed(path: string, current: string): string | null {
    const seen = this.#fingerprints.get(path);
    return seen === undefined || seen === fingerprint(current) ? current : (this.#texts.get(path) ?? null);
  }

  #forgetText(path: string): void {
    this.#size -= this.#texts.get(path)?.length ?? 0;
    this.#texts.delete(path);
  }
}
