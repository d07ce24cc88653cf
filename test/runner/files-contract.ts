import { execFileSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Open } from "./contract";

const bytes = (text) => Buffer.from(text);
const refused = (promise, code) => expect(promise).rejects.toMatchObject({ code });

export function filesContract(open: Open) {
  describe("files", () => {
    test("writes, lists, reads, copies, moves and removes awkward names", async () => {
      const { runner, read } = await open();
      const { files } = runner;
      for (const name of ["报告.txt", "-rf", `it's "x" $(y)`, " padded ", "back\\slash", "line\nbreak", "..dots"]) {
        await files.write(`new/dir/${name}`, bytes("hello"));
        expect(await files.list("new/dir")).toEqual([{ name, kind: "file", symlink: false }]);
        expect(await runner.listFiles()).toEqual([`new/dir/${name}`]);
        await files.copy(`new/dir/${name}`, `copy/${name}`);
        await files.move(`copy/${name}`, name);
        expect(read(name)).toBe("hello");
        expect(await files.read(name, { offset: 3, length: 99 })).toEqual(bytes("lo"));
        await files.remove(name);
        await files.remove("new", { recursive: true });
        expect(await files.stat(name)).toBeNull();
      }
    });

    test("no operation leaves the workspace, by .. or by a symlink, dangling or not", async () => {
      const { runner, base, folder } = await open({ files: { "a.txt": "a" } });
      const { files } = runner;
      const outside = `${folder}-sibling`;
      mkdirSync(outside);
      writeFileSync(join(outside, "private"), "private");
      symlinkSync(outside, join(folder, "out"));
      symlinkSync(join(outside, "private"), join(folder, "file-link"));
      symlinkSync("../project-sibling/missing/new", join(folder, "dangling"));
      symlinkSync("dangling", join(folder, "chain"));

      const through = [
        "../project-sibling/private",
        "x/../../new",
        join(base, "new"),
        "out/private",
        "out/a/b",
        "dangling/x",
      ];
      for (const path of [...through, "out", "file-link", "dangling", "chain"]) {
        for (const operation of [files.read, files.stat, files.list, files.resolve, files.createFolder]) {
          await refused(operation(path), "forbidden");
        }
        await refused(files.write(path, bytes("x")), "forbidden");
        await refused(runner.listFiles({ folder: path }), "forbidden");
        await refused(runner.exec({ command: "pwd", args: [], cwd: path }), "forbidden");
      }
      for (const path of through) {
        await refused(files.move("a.txt", path), "forbidden");
        await refused(files.move(path, "b"), "forbidden");
        await refused(files.copy(path, "b"), "forbidden");
        await refused(files.remove(path), "forbidden");
        await refused(runner.trash.put(path), "forbidden");
      }
      expect(await runner.listFiles()).toEqual(["a.txt"]);
      await files.remove("out", { recursive: true });
      expect(readdirSync(outside)).toEqual(["private"]);
      expect(readFileSync(join(outside, "private"), "utf8")).toBe("private");
      await refused(files.remove("", { recursive: true }), "bad_request");
    });

    test("any path is refused or resolves to a place inside that needs no more resolving", async () => {
      const { runner, folder, base } = await open({ files: { "dir/file": "" } });
      const links = {
        up: "..",
        self: ".",
        loop: "loop",
        gone: "dir/none",
        far: join(base, "none"),
        twisted: "none/../twisted",
      };
      for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
      const part = fc.constantFrom("..", ".", "", "dir", "file", "project", ...Object.keys(links));
      const property = fc.asyncProperty(fc.array(part, { maxLength: 6 }), async (parts) => {
        const result = await runner.files.resolve(parts.join("/")).catch((error) => error);
        if (typeof result !== "string") expect(["forbidden", "bad_request"]).toContain(result.code);
        else {
          expect(result).not.toMatch(/^(\/|\.\.|(up|self|loop|gone|far|twisted)(\/|$))/);
          expect(await runner.files.resolve(join(runner.root, result))).toBe(result);
        }
      });
      await fc.assert(property, { seed: 1, numRuns: 200 });
    });

    test("a write keeps the mode and goes through symlinks", async () => {
      const { runner, folder, read } = await open({ files: { "run.sh": "old" } });
      chmodSync(join(folder, "run.sh"), 0o750);
      symlinkSync("run.sh", join(folder, "link"));
      symlinkSync("made/later", join(folder, "dangling"));
      await runner.files.write("link", bytes("new"));
      await runner.files.write("dangling", bytes("made"));
      expect([read("run.sh"), read("made/later")]).toEqual(["new", "made"]);
      expect(lstatSync(join(folder, "run.sh")).mode & 0o777).toBe(0o750);
      expect(await runner.files.stat("link")).toMatchObject({ kind: "file", size: 3, symlink: true });
    });

    test("a write is all or nothing, and one of two racing writes wins", async () => {
      const { runner, folder, read } = await open({ files: { "a.txt": "old" } });
      async function* broken() {
        yield bytes("half");
        expect(read("a.txt")).toBe("old");
        expect(await runner.files.list("")).toHaveLength(1);
        throw new Error("cut off");
      }
      await expect(runner.files.write("a.txt", broken())).rejects.toThrow("cut off");
      for (const [path, expected] of [
        ["a.txt", bytes("old")],
        ["b.txt", null],
      ] as const) {
        const results = await Promise.allSettled(
          ["0", "1"].map((text) => runner.files.write(path, bytes(text), { expected })),
        );
        expect(results[Number(read(path))].status).toBe("fulfilled");
        expect(results[1 - Number(read(path))]).toMatchObject({ reason: { code: "conflict" } });
      }
      expect(readdirSync(folder).sort()).toEqual(["a.txt", "b.txt"]);
    });

    test("a failure names the path and the cause, and loses nothing", async () => {
      const { runner, folder, read } = await open({ files: { a: "a", "dir/b": "b" } });
      const { files } = runner;
      execFileSync("mkfifo", [join(folder, "pipe")]);
      await expect(files.read("none")).rejects.toThrow('"none" does not exist');
      await expect(files.read("dir")).rejects.toThrow('"dir" is a folder');
      await expect(files.read("pipe")).rejects.toThrow("not a regular file");
      await expect(files.read("a\0")).rejects.toThrow("null character");
      await expect(files.write("a/b", bytes(""))).rejects.toThrow("needs a folder");
      await expect(files.write("x".repeat(300), bytes(""))).rejects.toThrow("too long");
      await expect(files.move("a", "dir/b")).rejects.toThrow('"dir/b" already exists');
      await expect(files.copy("a", "dir/b")).rejects.toThrow('"dir/b" already exists');
      await expect(files.move("dir", "dir/inner")).rejects.toThrow("inside itself");
      await expect(files.remove("dir")).rejects.toThrow("not empty");
      expect([read("a"), read("dir/b")]).toEqual(["a", "b"]);
    });

    test("the trash gives a folder back, but never over something new", async () => {
      const { runner, folder, read, write } = await open({ files: { "src/deep/a": "a" } });
      const entry = await runner.trash.put("src/deep");
      expect(existsSync(join(folder, "src/deep"))).toBe(false);
      expect(await runner.trash.list()).toEqual([entry]);
      write("src/deep", "in the way");
      await refused(runner.trash.restore(entry.id), "conflict");
      await runner.files.remove("src", { recursive: true });
      await runner.trash.restore(entry.id);
      expect(read("src/deep/a")).toBe("a");
      await refused(runner.trash.restore(entry.id), "not_found");
      await runner.trash.put("src");
      await runner.trash.empty();
      expect(await runner.trash.list()).toEqual([]);
    });
  });
}
