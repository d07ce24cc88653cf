import { blobId, FILE_MODE, type Span, SYMLINK_MODE, sameVersion, type Version } from "./versions";

/** A save that races a capture may or may not be in it. */
export type Moment = "first_capture" | "turn" | "last_capture";

interface Save {
  before: Content;
  after: Content;
  moment: Moment;
}

type Content = { id: string; bytes: Uint8Array } | null;

/** What people saved while one turn ran. Their saves cut each file's change into the spans that are not theirs. */
export class Journal {
  readonly #saves = new Map<string, Save[]>();
  #bytes = 0;

  constructor(private readonly maxBytes: number) {}

  get paths(): string[] {
    return [...this.#saves.keys()];
  }

  /** False when it is full. */
  add(path: string, beforeBytes: Uint8Array | null, afterBytes: Uint8Array | null, moment: Moment): boolean {
    const [before, after] = [contentOf(beforeBytes), contentOf(afterBytes)];
    const saves = this.#saves.get(path) ?? [];
    const last = saves.at(-1);
    const continues = moment === "turn" && last?.moment === "turn" && last.after?.id === before?.id;
    const growth = sizeOf(after) + (continues ? -sizeOf(last.after) : sizeOf(before));
    if (this.#bytes + growth > this.maxBytes) return false;
    this.#bytes += growth;
    if (continues) last.after = after;
    else this.#saves.set(path, [...saves, { before, after, moment }]);
    return true;
  }

  cut(path: string, whole: Span): Span[] {
    const all = [whole.before, whole.after].some(isSymlink) ? [] : (this.#saves.get(path) ?? []);
    const captured = all.findLastIndex(
      (save) => save.moment === "first_capture" && save.after?.id === whole.before?.id,
    );
    const rest = all.slice(captured + 1);
    const missed = rest.findIndex((save) => save.moment === "last_capture" && save.before?.id === whole.after?.id);
    const saves = missed < 0 ? rest : rest.slice(0, missed);

    // A save keeps the file's mode, so a change of mode belongs to the agent's last span.
    const mode = whole.before?.mode ?? whole.after?.mode ?? FILE_MODE;
    const versionOf = (content: Content): Version => content && { mode, id: content.id };
    const spans: Span[] = [];
    let from = whole.before;
    for (const { before, after } of saves) {
      spans.push({ before: from, after: versionOf(before) });
      from = versionOf(after);
    }
    spans.push({ before: from, after: whole.after });
    return spans.filter(({ before, after }) => !sameVersion(before, after));
  }

  /** The bytes of those of `ids` that only this journal may have. */
  blobs(ids: ReadonlySet<string>): Uint8Array[] {
    const contents = [...this.#saves.values()].flat().flatMap(({ before, after }) => [before, after]);
    return contents.flatMap((content) => (content && ids.has(content.id) ? [content.bytes] : []));
  }

  clear(): void {
    this.#saves.clear();
    this.#bytes = 0;
  }
}

function contentOf(bytes: Uint8Array | null): Content {
  return bytes && { id: blobId(bytes), bytes };
}

function sizeOf(content: Content): number {
  return content?.bytes.length ?? 0;
}

function isSymlink(version: Version): boolean {
  return version?.mode === SYMLINK_MODE;
}
