import fc from "fast-check";
import { expect, test } from "vitest";
import type { TurnRef } from "@/server/checkpoints/types";
import { Editor } from "@/test/documents/editors";
import { lines, startRig } from "./rig";

const step = (kind: string, weight: number) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), at: fc.nat(200), newLine: fc.boolean() }),
});
const steps = fc.array(
  fc.oneof(
    step("type", 8),
    step("save", 4),
    step("agent writes", 5),
    step("shell writes", 5),
    step("end turn", 4),
    step("undo", 4),
    step("redo", 3),
    step("restart", 1),
  ),
  { minLength: 15, maxLength: 25 },
);

/** Adds a word to the end of one of the lines, or on a new line after it. */
function placeIn(text: string, at: number, newLine: boolean, word: string) {
  const ends = [...text.matchAll(/\n/g)].map(({ index }) => index);
  const start = ends[at % ends.length];
  return { start, end: start, text: newLine ? `\n${word}` : ` ${word}` };
}

const withWord = (text: string, edit) => text.slice(0, edit.start) + edit.text + text.slice(edit.end);

test("no order of typing, agent writes, shell writes, undo, redo and restarts loses a person's character", async () => {
  const rig = await startRig();
  const { app } = rig;
  const { workspaceId } = app;
  const seen = { cleanUndos: 0, flaggedUndos: 0, exactRedos: 0 };
  let count = 0;

  const property = fc.asyncProperty(steps, async (all) => {
    const [path, sessionId] = [`file-${++count}.txt`, `session-${count}`];
    app.write(path, lines(30));
    const editor = await new Editor(app, path).online();
    const typed: string[] = [];
    let saved = 0;
    const done: (TurnRef & { words: string[] })[] = [];
    let undone: typeof done = [];
    let running: (typeof done)[number] | null = null;
    /** The file before an undo and after it, for as long as nothing else has changed it. */
    let exact: { before: string; after: string; turns: number } | null = null;
    let hadConflict = false;

    const disk = () => app.read(path);
    const inTurn = async (word: string) => {
      running ??= { ...(await rig.begin(sessionId)), words: [] };
      running.words.push(word);
      undone = [];
      exact = null;
    };
    const endTurn = async () => {
      if (running) await rig.end(running);
      if (running) done.push(running);
      running = null;
    };
    const save = async () => {
      await editor.online();
      while (
        !(await editor.save().then(
          () => true,
          (error) => expect(error.message).toMatch(/Choose a version/) && false,
        ))
      ) {
        hadConflict = true;
        await editor.until(({ status }) => status.conflicts.length > 0);
        await editor.resolve("both");
      }
      saved = typed.length;
    };

    for (const { kind, at, newLine } of all) {
      const word = `<${kind[0]}${++count}>`;
      if (kind === "type") {
        editor.client.edit([placeIn(editor.text, at, newLine, word)]);
        typed.push(word);
        await editor.online();
      } else if (kind === "save") await save();
      else if (kind === "shell writes") {
        await inTurn(word);
        app.write(path, withWord(disk(), placeIn(disk(), at, newLine, word)));
      } else if (kind === "agent writes") {
        await inTurn(word);
        const base = await app.services.documents.readText(workspaceId, path);
        const text = withWord(base, placeIn(base, at, newLine, word));
        await app.services.documents
          .writeText(workspaceId, path, text, base)
          .catch((error) => expect(error.code).toBe("conflict"));
      } else if (kind === "restart") {
        editor.offline();
        await rig.restart();
        await editor.online();
      }
      if (["end turn", "undo", "redo", "restart"].includes(kind)) await endTurn();

      if (kind === "undo" && done.length > 0) {
        const turns = done.splice(-1 - (at % done.length));
        const before = disk();
        const [file] = (await rig.checkpoints.previewUndo(turns)).files;
        await rig.checkpoints.undo(turns, []);
        if (file && file.state !== "clean") {
          expect(disk()).toBe(before);
          seen.flaggedUndos++;
        } else if (file && !hadConflict) {
          expect(turns.flatMap(({ words }) => words).filter((gone) => disk().includes(gone))).toEqual([]);
          seen.cleanUndos++;
        }
        const others = done.flatMap(({ words }) => words).filter((kept) => before.includes(kept));
        expect(others.filter((kept) => !disk().includes(kept))).toEqual([]);
        undone.unshift(...turns);
        exact = { before, after: disk(), turns: turns.length };
      } else if (kind === "redo" && undone.length > 0) {
        const untouched = exact?.after === disk();
        const turns = undone.splice(0, exact?.turns ?? 1);
        for (const turn of turns) await rig.checkpoints.redo(turn);
        if (untouched) expect(disk()).toBe(exact.before);
        if (untouched) seen.exactRedos++;
        done.push(...turns);
        exact = null;
      }
      expect(typed.slice(0, saved).filter((each) => !disk().includes(each))).toEqual([]);
    }
    await endTurn();
    await save();
    expect(typed.filter((each) => !disk().includes(each))).toEqual([]);
    editor.offline();
  });
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 4),
    numRuns: Number(process.env.RUNS ?? 15),
    endOnFailure: true,
  });
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(0);
}, 180_000);
