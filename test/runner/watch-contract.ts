import { mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Open } from "./contract";

export function watchContract(open: Open) {
  describe("watch", () => {
    test("names what changed directly inside a folder, for as long as someone listens", async () => {
      const { runner, write } = await open({ files: { "src/a": "", "src/deep/b": "" } });
      const [all, entries, stopped] = [[], [], []];
      runner.watch("src", (names) => all.push(...names));
      runner.watch("src/", (names) => entries.push(...names), { entriesOnly: true });
      runner.watch("src", (names) => stopped.push(names))();
      // Calls are taken in order, so the watches are in place once this one is answered.
      await runner.files.stat("");
      write("src/deep/b", "unseen");
      write("src/a", "changed");
      await runner.files.write("src/新", Buffer.from("new"));
      await expect.poll(() => new Set(all)).toEqual(new Set(["a", "新"]));
      await expect.poll(() => new Set(entries)).toEqual(new Set(["新"]));
      expect(stopped).toEqual([]);
    });

    test("follows the name through creation, deletion and the replacement of a folder above", async () => {
      const { runner, write, folder } = await open();
      let reports = [];
      runner.watch("a/b", (names) => reports.push(names));
      await runner.files.stat("");
      const remake = () => mkdirSync(join(folder, "a/b"), { recursive: true });
      const upheavals = [
        () => {},
        () => rmSync(join(folder, "a/b"), { recursive: true }),
        () => rmSync(join(folder, "a"), { recursive: true }),
        () => renameSync(join(folder, "a"), join(folder, "old")),
        () => rmSync(folder, { recursive: true }),
      ];
      for (const [index, upheaval] of upheavals.entries()) {
        reports = [];
        upheaval();
        remake();
        await expect.poll(() => reports).toContain(null);
        await expect
          .poll(() => {
            write(`a/b/${index}`, "x");
            return reports.flat();
          })
          .toContain(String(index));
      }
    });
  });
}
