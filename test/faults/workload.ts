import { appendFileSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { bool, int32, oneOf, type PRNG } from "lib0/prng";
import { fileText, SAVED_FILE, UNSAVED_FILE } from "./content";
import { type Rig, untilNone } from "./rig";
import { Tab } from "./tab";

const BACKENDS = ["builtin", "builtin", "builtin", "mock"];
const KINDS = ["talk", "talk", "write", "edit", "edit", "shell", "job"];
const TURNS_PER_SESSION = 12;
const UPLOAD_CHUNKS = 8;

/** What people did and saw, which the server must never contradict. */
export interface Witness {
  /** By session, in the order they were sent. */
  messages: Map<string, { mark: string; refused: boolean }[]>;
  /** By session and part: the most of it that any tab has shown. */
  shown: Map<string, Map<string, string>>;
  /** Texts that a tab showed and then replaced with something else. */
  retracted: string[];
  /** By file: what was typed into it, or added by another program. */
  marks: Map<string, string[]>;
  /** The confirmed ones, each with the address that gives its bytes. */
  uploads: { address: string; serial: number }[];
}

/** People at work: four who talk to agents, a fifth who watches the first, and all of them typing and uploading. */
export class Workload {
  readonly tabs: Tab[] = [];
  readonly witness: Witness = {
    messages: new Map(),
    shown: new Map(),
    retracted: [],
    marks: new Map([SAVED_FILE, UNSAVED_FILE].map((path) => [path, []])),
    uploads: [],
  };
  readonly #requests = new Set<Promise<unknown>>();
  #serial = 0;

  constructor(
    private readonly rig: Rig,
    private readonly random: PRNG,
  ) {}

  async open(): Promise<void> {
    for (const path of [SAVED_FILE, SAVED_FILE, UNSAVED_FILE, UNSAVED_FILE, SAVED_FILE])
      this.tabs.push(await Tab.open(this.rig.server, path, (tab) => this.#observe(tab)));
    await this.caughtUp();
    for (const tab of this.tabs) this.#type(tab);
  }

  /** Everyone sends a message, and two uploads begin. */
  begin(kinds = KINDS): void {
    for (const [at, tab] of this.tabs.slice(0, BACKENDS.length).entries()) {
      if (tab.session?.head.turnCount >= TURNS_PER_SESSION) tab.page.openSession(null);
      this.#send(at, kinds);
    }
    this.#upload(oneOf(this.random, this.tabs), "attachment");
    this.#upload(oneOf(this.random, this.tabs), "file");
  }

  /** One small thing that someone does next. */
  async step(): Promise<void> {
    const tab = oneOf(this.random, this.tabs);
    const roll = int32(this.random, 0, 99);
    if (roll < 4) this.#send(int32(this.random, 0, BACKENDS.length - 1));
    else if (roll < 10) this.#addOnDisk();
    else if (roll < 20 && tab.path === SAVED_FILE) this.#request(tab.editor.act({ kind: "save" }));
    else this.#type(tab);
    await pause(int32(this.random, 0, 20));
  }

  /** Steps for a time that the seed chooses. */
  async work(leastSteps: number, mostSteps: number): Promise<void> {
    for (let left = int32(this.random, leastSteps, mostSteps); left > 0; left--) await this.step();
  }

  /** Resolves when no tab has anything left to deliver. Nothing is typed or sent to help it along. */
  caughtUp(): Promise<void> {
    return untilNone(() =>
      this.tabs.flatMap(({ outbox, editor: { state } }, at) => [
        outbox.some(({ status }) => status === "sending" || status === "unsent") && `tab ${at} has unsent messages`,
        (!state.connected || state.unsent) && `tab ${at} has unsent typing (${JSON.stringify(state)})`,
      ]),
    );
  }

  /** Resolves when every message has had its turn. A queue that a fault has paused is resumed, as a person would. */
  async settle(): Promise<void> {
    await this.caughtUp();
    await untilNone(() => [this.#requests.size > 0 && "an upload or a save"]);
    const watched = this.tabs[0].page.useOpenSession.getState().id;
    if (this.tabs[0].session) this.tabs.at(-1).page.openSession(watched);
    await untilNone(() => [
      this.#requests.size > 0 && "a resumed queue",
      ...this.tabs.map((tab, at) => {
        const { id, status, session, error } = tab.page.useOpenSession.getState();
        const last = this.witness.messages.get(id)?.findLast(({ refused }) => !refused);
        if (!last) return false;
        if (!session) return `tab ${at} is ${status} (${error})`;
        const { phase, queue, queuePaused } = session.head;
        if (queuePaused && phase === "idle" && this.#requests.size === 0)
          this.#request(tab.page.api.sessions.queue.resume.mutate({ sessionId: id }));
        const waiting = queue.length + tab.outbox.length;
        if (phase !== "idle" || waiting > 0) return `tab ${at} is ${phase} with ${waiting} messages waiting`;
        const shown = session.turns.some(({ messages }) => messages.some(({ text }) => text === last.mark));
        return !shown && `tab ${at} does not show the message ${last.mark}`;
      }),
    ]);
  }

  #observe(tab: Tab): void {
    const { page } = tab;
    page.useOpenSession.subscribe(({ session }) => {
      const parts = session?.turns.slice(-2).flatMap((turn) => turn.parts) ?? [];
      for (const part of parts) if (part.type === "text") this.#saw(session.head.id, part);
    });
    // A message that was refused after a reload waits in the outbox for its author, who gives it up.
    page.useOutbox.subscribe(({ messages }) => {
      for (const { id, sessionId, text } of messages.filter(({ status }) => status === "refused")) {
        this.witness.messages.get(sessionId).find(({ mark }) => mark === text).refused = true;
        queueMicrotask(() => page.dropPending([id]));
      }
    });
  }

  #saw(sessionId: string, { id, text }: { id: string; text: string }): void {
    const shown = this.witness.shown.get(sessionId);
    const before = shown.get(id) ?? "";
    if (text.startsWith(before)) shown.set(id, text);
    else if (!before.startsWith(text)) this.witness.retracted.push(`"${before}" became "${text}"`);
  }

  #send(at: number, kinds = KINDS): void {
    const { page } = this.tabs[at];
    const backend = BACKENDS[at];
    const kind = oneOf(this.random, backend === "mock" ? ["stream"] : kinds);
    const message = { mark: `${kind}-${++this.#serial};`, refused: false };
    if (page.useOpenSession.getState().status === "missing") page.openSession(null);
    const sessionId = page.useOpenSession.getState().id ?? page.upcomingSessionId();
    const { messages, shown } = this.witness;
    messages.set(sessionId, [...(messages.get(sessionId) ?? []), message]);
    shown.set(sessionId, shown.get(sessionId) ?? new Map());
    const config = { backend, model: null, mode: "autonomous" } as const;
    page.sendMessage({ text: message.mark, attachments: [], config }).catch(() => (message.refused = true));
  }

  /** Everyone types on the same line, between the marks that are there. */
  #type({ editor, path }: Tab): void {
    const { text } = editor;
    // A page that has just loaded takes no typing until its text is there.
    if (!text) return;
    const mark = `k${++this.#serial};`;
    const at = bool(this.random) ? text.indexOf("\n") : "typed: ".length;
    editor.edit([{ start: at, end: at, text: mark }]);
    this.witness.marks.get(path).push(mark);
  }

  /** Another program replaces the file under its editors. On a full disk it fails, and the file stays as it was. */
  #addOnDisk(): void {
    const { folder, base } = this.rig.server;
    const mark = `d${++this.#serial};`;
    const [file, next] = [join(folder, UNSAVED_FILE), join(base, "next.txt")];
    try {
      writeFileSync(next, readFileSync(file));
      appendFileSync(next, `${mark}\n`);
    } catch (error) {
      if (error.code === "ENOSPC") return;
      throw error;
    }
    renameSync(next, file);
    this.witness.marks.get(UNSAVED_FILE).push(mark);
  }

  /** Slowly, so that a fault finds it under way. */
  #upload(tab: Tab, as: "attachment" | "file"): void {
    const serial = ++this.#serial;
    const bytes = Buffer.from(fileText(serial));
    const size = Math.ceil(bytes.length / UPLOAD_CHUNKS);
    const gap = int32(this.random, 0, 80);
    async function* chunks() {
      for (let at = 0; at < bytes.length; at += size) yield await pause(gap, bytes.subarray(at, at + size));
    }
    const [method, path] = as === "file" ? ["PUT", `raw?path=written/${serial}.up`] : ["POST", "uploads?name=a.txt"];
    const sending = tab.fetch(path, { method, body: chunks(), duplex: "half" } as never).then(async (response) => {
      const answer = await response.text();
      if (!response.ok) return;
      const address =
        as === "file" ? `workspaces/${this.rig.server.workspaceId}/${path}` : `uploads/${JSON.parse(answer).id}`;
      this.witness.uploads.push({ address: `/api/${address}`, serial });
    });
    this.#request(sending);
  }

  /** A fault may make it fail, but it must end. */
  #request(request: Promise<unknown>): void {
    const ended = request.catch(() => {}).then(() => this.#requests.delete(ended));
    this.#requests.add(ended);
  }
}
