import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "@/lib/errors";
import type { Turn } from "@/lib/session/types";
import { REAPER_NAME } from "@/server/runner/process-groups";
import { isStagingName } from "@/server/runner/staging";
import { countMarks, fileText, isWholeFile, SAVED_FILE, wholeReply } from "./content";
import { descendantsOf, listProcesses } from "./processes";
import { type Rig, untilNone } from "./rig";
import type { Workload } from "./workload";

/** Holds the server to what people did and saw. Each thing is counted once, however often it is looked at. */
export class Checks {
  /** By check, then by the thing checked: whether it has always held. */
  readonly results = new Map<string, Map<string, boolean>>();
  readonly outcomes = new Map<string, string>();
  #uploadsChecked = 0;
  /** What agents were told they had added to the saved file. */
  readonly #agentMarks = new Set<string>();

  constructor(
    private readonly rig: Rig,
    private readonly people: Workload,
    private readonly onFailure: (message: string) => void,
  ) {}

  async afterRound(round: string): Promise<void> {
    const { tabs } = this.people;
    const open = tabs.map(({ session }) => session?.head.id);
    for (const id of new Set(open.filter(Boolean))) await this.#session(id);
    await this.#documents(round);
    await this.#uploads();
    this.record("no unhandled error", "the log", /.*Unhandled rejection.*/.exec(this.rig.server.output())?.[0] ?? null);
    await this.eventually("no orphaned process", round, () =>
      listProcesses().map(({ pid, parent, command }) => parent === 1 && pid !== process.pid && command),
    );
    await this.eventually("no temporary or partial upload", round, () => this.#leftovers());
  }

  /** Everything once more, and then that deleting the sessions leaves nothing running. */
  async atEnd(): Promise<void> {
    const { server } = this.rig;
    const { tabs, witness } = this.people;
    const made = [];
    for (const sessionId of witness.messages.keys()) if (await this.#session(sessionId)) made.push(sessionId);
    this.#uploadsChecked = 0;
    await this.#uploads();
    for (const { editor, path } of tabs) {
      await editor.act({ kind: "save" });
      this.record("file whole", path, server.read(path) !== editor.text && "differs from its editor");
    }
    for (const name of readdirSync(join(server.folder, "written")).filter((name) => !isStagingName(name)))
      this.record("file whole", name, !isWholeFile(server.read(`written/${name}`)) && "is cut");
    for (const sessionId of made) await server.api.sessions.delete.mutate({ sessionId });
    await this.eventually("no orphaned process", "after deleting", () =>
      descendantsOf(server.pid()).map(({ command }) => !command.includes(REAPER_NAME) && command),
    );
  }

  async eventually(check: string, key: string, pending: () => unknown[]): Promise<boolean> {
    return this.attempt(check, key, untilNone(pending));
  }

  async attempt(check: string, key: string, work: Promise<unknown>): Promise<boolean> {
    const problem = await work.then(() => null, messageOf);
    this.record(check, key, problem);
    return !problem;
  }

  record(check: string, key: string, problem: string | false | null): void {
    const results = this.results.get(check) ?? new Map();
    this.results.set(check, results);
    if (results.get(key) === false) return;
    results.set(key, !problem);
    if (problem) this.onFailure(`${check}: ${key} ${problem}`);
  }

  #once(check: string, mark: string, counts: Map<string, number>, expected = 1): void {
    const count = counts.get(mark) ?? 0;
    this.record(check, mark, count !== expected && `is there ${count} times`);
  }

  /** False if the session was never made. */
  async #session(sessionId: string): Promise<boolean> {
    const { messages, shown, retracted } = this.people.witness;
    const turns = await this.#history(sessionId);
    const stored = turns.flatMap((turn) => turn.messages.map(({ text }) => text));
    const counts = countMarks(stored.join());
    for (const { mark, refused } of messages.get(sessionId)) {
      if (refused) this.#once("refused message not stored", mark, counts, 0);
      else this.#once("message stored once", mark, counts);
    }

    const parts = new Map(turns.flatMap((turn) => turn.parts).map((part) => [part.id, part]));
    for (const [id, text] of shown.get(sessionId)) {
      const part = parts.get(id);
      this.record("shown text kept", id, !(part?.type === "text" && part.text.startsWith(text)) && `lost "${text}"`);
    }
    for (const change of retracted.splice(0)) this.record("shown text kept", change, "was taken back");
    for (const turn of turns) this.#turn(turn);
    return turns.length > 0;
  }

  #turn({ id, parts, outcome, changes }: Turn): void {
    const ending = outcome?.reason === "failed" ? `failed (${outcome.failure.kind})` : outcome?.reason;
    this.outcomes.set(id, changes?.gap ? `${ending}, and says that undo has a gap` : ending);
    for (const part of parts) {
      if (part.type === "text") {
        const whole = wholeReply(part.text);
        const holds = outcome?.reason === "completed" ? part.text === whole : whole.startsWith(part.text);
        this.record("reply as the agent gave it", part.id, !holds && `is "${part.text}"`);
      }
      const added = part.type === "tool" && part.status === "completed" && /\ba\d+;(?= <end>)/.exec(part.input?.text);
      if (added && part.kind === "edit") this.#agentMarks.add(added[0]);
    }
  }

  async #history(sessionId: string): Promise<Turn[]> {
    const turns: Turn[] = [];
    do {
      const before = turns[0]?.index ?? Number.MAX_SAFE_INTEGER;
      const page = await this.rig.server.api.sessions.turns.query({ sessionId, before }).catch((error) => {
        if (error.data?.code === "NOT_FOUND") return [];
        throw error;
      });
      turns.unshift(...page);
    } while (turns[0]?.index > 0);
    return turns;
  }

  async #documents(round: string): Promise<void> {
    const { tabs, witness } = this.people;
    const expected = (path: string) => [...witness.marks.get(path), ...(path === SAVED_FILE ? this.#agentMarks : [])];
    const editorsOf = (path: string) => tabs.filter((tab) => tab.path === path).map(({ editor }) => editor);
    await this.eventually("editors agree", round, () =>
      [...witness.marks.keys()].flatMap((path) => {
        const [first, ...others] = editorsOf(path);
        const { text } = first;
        const counts = countMarks(text);
        const { conflicts } = first.state.status;
        return [
          others.some((other) => other.text !== text) && `${path} differs`,
          conflicts.length > 0 && `${path} has a conflict: ${JSON.stringify(conflicts).slice(0, 300)}`,
          ...expected(path).map((mark) => !counts.has(mark) && `${path} lacks ${mark}`),
        ];
      }),
    );
    for (const path of witness.marks.keys()) {
      const counts = countMarks(editorsOf(path)[0].text);
      // An edit that was cut off before its answer may or may not have happened, but not twice.
      for (const mark of new Set([...expected(path), ...counts.keys()]))
        this.#once(mark.startsWith("k") ? "keystroke kept once" : "outside edit merged once", mark, counts);
    }
    await this.eventually("viewers agree", round, () => {
      const [speaker, viewer] = [tabs[0], tabs.at(-1)].map(({ session }) =>
        JSON.stringify(session?.turns.at(-1) ?? null),
      );
      return [
        tabs[0].session && !isDeepStrictEqual(JSON.parse(speaker), JSON.parse(viewer)) && `${speaker} and ${viewer}`,
      ];
    });
  }

  async #uploads(): Promise<void> {
    for (const { address, serial } of this.people.witness.uploads.slice(this.#uploadsChecked)) {
      const text = await (await this.rig.server.fetch(address, { headers: { connection: "close" } })).text();
      this.record("confirmed upload kept", address, text !== fileText(serial) && `gives ${text.slice(0, 80)}`);
      this.#uploadsChecked++;
    }
  }

  #leftovers(): string[] {
    const { folder, dataDir } = this.rig.server;
    const under = (root: string): string[] =>
      existsSync(root) ? readdirSync(root).map((name) => join(root, name)) : [];
    const isWhole = (upload: string): boolean => {
      try {
        return isWholeFile(readFileSync(join(upload, "original"), "utf8"));
      } catch {
        return false;
      }
    };
    return [
      ...[...under(folder), ...under(join(folder, "written"))].filter((path) => isStagingName(basename(path))),
      ...under(join(dataDir, "uploads")).filter((upload) => !isWhole(upload)),
    ];
  }
}
