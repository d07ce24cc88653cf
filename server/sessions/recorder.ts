import { nanoid } from "nanoid";
import type { Clipped, FileDiff, Part, ToolPart } from "@/lib/session/types";
import type { TextChange, ToolUpdate } from "@/server/agents/types";
import { diffOf } from "./file-diff";
import type { SessionLog } from "./log";
import type { Paced, Pacer } from "./pacer";

/** How often a running tool's growing output is recorded. */
const OUTPUT_BATCH_MS = 200;
const CLIP_CHARS = 4000;
const MAX_TITLE_CHARS = 300;

/** Turns an agent's updates into events of the open turn: batched, in order, with large texts set aside. */
export class Recorder implements Paced {
  #block: { partType: "text" | "thought"; partId: string; messageId: string | undefined } | null = null;
  #text = "";
  readonly #tools = new Map<string, ToolPart>();
  /** The whole input and output of calls still under way. They are set aside when the call ends. */
  readonly #unfinished = new Map<string, { input?: string; output?: string }>();
  readonly #outputTimers = new Map<string, NodeJS.Timeout>();

  constructor(
    private readonly log: SessionLog,
    private readonly pacer: Pacer,
    /** The workspace's absolute path. */
    private readonly root: string,
  ) {}

  text(partType: "text" | "thought", text: string, messageId: string | undefined): void {
    if (!text) return;
    if (this.#block?.partType === partType && this.#block.messageId === messageId) {
      this.#text += text;
      this.pacer.request(this);
      return;
    }
    this.flush();
    this.#block = { partType, partId: nanoid(10), messageId };
    // The first chunk is the one that someone waits for.
    this.#text = text;
    this.flush();
  }

  /** Adds a part, which ends the block of text before it. */
  add(part: Part): void {
    this.flush();
    this.#block = null;
    this.log.append({ type: "part_set", part });
  }

  notice(level: "info" | "warning", text: string): void {
    this.add({ type: "notice", id: nanoid(10), level, text });
  }

  tool({ id, title, kind, status, input, output, changes, locations }: ToolUpdate): void {
    const known = this.#tools.get(id);
    const part: ToolPart = {
      type: "tool",
      id,
      title: title?.slice(0, MAX_TITLE_CHARS) ?? known?.title ?? "",
      kind: kind ?? known?.kind ?? "other",
      status: status ?? known?.status ?? "pending",
      input: known?.input ?? null,
      output: known?.output ?? null,
      diffs: changes ? this.diffs(changes) : (known?.diffs ?? []),
      locations: locations?.map((at) => ({ ...at, path: this.#relative(at.path) })) ?? known?.locations ?? [],
    };
    const texts = this.#unfinished.get(id);
    this.#unfinished.set(id, { input: input ?? texts?.input, output: output ?? texts?.output });
    this.#tools.set(id, part);
    const finished = part.status !== "pending" && part.status !== "running";
    const onlyGrew = !finished && known?.status === part.status && known.title === part.title && !changes;
    if (!known) this.add(this.#withTexts(part, finished));
    else if (!onlyGrew) this.#recordTool(id, finished);
    else if (!this.#outputTimers.has(id)) {
      this.#outputTimers.set(
        id,
        setTimeout(() => this.#recordTool(id, false), OUTPUT_BATCH_MS),
      );
    }
  }

  diffs(changes: TextChange[]): FileDiff[] {
    return changes.map((change) => {
      const diff = diffOf(change);
      return { ...diff, path: this.#relative(change.path), patch: this.#clip(diff.patch, true) };
    });
  }

  /** Records whatever is still held back. */
  close(): void {
    this.flush();
    for (const id of [...this.#unfinished.keys()]) this.#recordTool(id, true);
  }

  flush(): number {
    if (!this.#block || !this.#text) return 0;
    const { partType, partId } = this.#block;
    this.log.append({ type: "text_appended", partType, partId, text: this.#text });
    this.#text = "";
    return 1 + this.log.viewers;
  }

  #recordTool(id: string, final: boolean): void {
    clearTimeout(this.#outputTimers.get(id));
    this.#outputTimers.delete(id);
    const part = this.#tools.get(id);
    if (part) this.log.append({ type: "part_set", part: this.#withTexts(part, final) });
  }

  #withTexts(part: ToolPart, final: boolean): ToolPart {
    const { input, output } = this.#unfinished.get(part.id) ?? {};
    const filled = {
      ...part,
      input: input === undefined ? part.input : this.#clip(input, final),
      output: output === undefined ? part.output : this.#clip(output, final),
    };
    this.#tools.set(part.id, filled);
    if (final) this.#unfinished.delete(part.id);
    return filled;
  }

  #clip(text: string, keepWhole: boolean): Clipped {
    if (text.length <= CLIP_CHARS) return { text, size: text.length, blob: null };
    const start = text.slice(0, text.lastIndexOf("\n", CLIP_CHARS) + 1 || CLIP_CHARS);
    // A slice would keep the whole text in memory for as long as the turn is.
    return { text: Buffer.from(start).toString(), size: text.length, blob: keepWhole ? this.log.addBlob(text) : null };
  }

  #relative(path: string): string {
    return path.startsWith(`${this.root}/`) ? path.slice(this.root.length + 1) : path;
  }
}
