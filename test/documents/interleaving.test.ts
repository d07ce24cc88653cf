import fc from "fast-check";
import { expect, test } from "vitest";
import { startApp } from "@/test/support/app";
import { Editor } from "./editors";

const step = (kind, weight) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), who: fc.nat(1), at: fc.nat(200), newLine: fc.boolean() }),
});
const steps = fc.array(
  fc.oneof(
    step("type", 10),
    step("undo", 1),
    step("undo and redo", 1),
    step("save", 2),
    step("agent reads", 2),
    step("agent writes", 3),
    step("shell writes", 4),
    step("offline", 2),
    step("online", 4),
    step("reload", 1),
    step("restart", 1),
  ),
  { minLength: 10, maxLength: 30 },
);

const refusedAs = (pattern) => (error) => expect(error.message).toMatch(pattern);

test("no order of typing, agent writes, shell writes, outages and restarts loses a character", async () => {
  const app = await startApp();
  const { workspaceId } = app;
  let files = 0;

  await fc.assert(
    fc.asyncProperty(steps, async (sequence) => {
      const path = `file-${files++}.txt`;
      app.write(path, "one\ntwo\n\nthree\n}\n\nfour\n}\n");
      const editors = await Promise.all([0, 1].map((number) => new Editor(app, path, `editor-${number}`).online()));
      // Everything written is a character of its own, so that its loss shows.
      const written = new Set<string>();
      let code = 0x4e00;
      const fresh = () => String.fromCodePoint(code++);
      /** Rewrites a line of the original text, or adds one, and keeps what others wrote. */
      const rewrite = (text, { at, newLine }, character) => {
        const lines = text.split("\n");
        const line = at % lines.length;
        if (newLine) lines.splice(line, 0, character);
        else lines[line] = character + lines[line].replace(/[a-z}]/g, "");
        return lines.join("\n");
      };
      let agentSaw = app.read(path);

      for (const each of sequence) {
        const editor = editors[each.who];
        const { client } = editor;
        const character = fresh();
        const type = () => {
          const at = each.at % (client.length + 1);
          client.endUndoStep();
          client.edit([{ start: at, end: at, text: each.newLine ? `${character}\n` : character }]);
        };
        // After a reload there is nothing to type in until the text has come.
        const ready = client.length > 0;
        switch (each.kind) {
          case "type":
          case "undo and redo":
            if (!ready) break;
            type();
            written.add(character);
            if (each.kind === "type") break;
            client.undo();
            client.redo();
            break;
          case "undo": {
            const before = client.text;
            if (ready) type();
            client.undo();
            expect(client.text).toBe(before);
            break;
          }
          case "save":
            await editor.save().catch(refusedAs(/also changed on disk|cannot be reached/));
            break;
          case "agent reads":
            agentSaw = await app.services.documents.readText(workspaceId, path);
            break;
          case "agent writes": {
            const text = rewrite(agentSaw, each, character);
            await app.services.documents.writeText(workspaceId, path, text, agentSaw).then(
              () => {
                written.add(character);
                agentSaw = text;
              },
              refusedAs(/since it was read/),
            );
            break;
          }
          case "shell writes":
            app.write(path, rewrite(app.read(path), each, character));
            written.add(character);
            break;
          case "restart":
            for (const other of editors) other.offline();
            await app.restart();
            break;
          default:
            await editor[each.kind]();
        }
      }

      for (const editor of editors) await editor.online();
      const [first, second] = editors;
      // Any action makes the server look at the disk.
      await first.resolve("both", []);
      await first.resolve("both");
      await first.save();
      await second.save();
      const disk = app.read(path);
      expect([...written].filter((character) => !disk.includes(character))).toEqual([]);
      expect([first.text, second.text]).toEqual([disk, disk]);
      for (const editor of editors) editor.offline();
    }),
    { seed: 4, numRuns: Number(process.env.RUNS ?? 40) },
  );
});
