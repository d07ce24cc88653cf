import { movedPath } from "@/lib/documents/paths";
import { AppError } from "@/lib/errors";
import { joinPath, nameOf, parentOf, stemLength } from "@/lib/files";
import type { Files, Runner, TrashEntry } from "@/server/runner/types";
import type { Deps } from "@/server/services";

/** Larger files are reported by name only. */
const MAX_REPORTED_BYTES = 2 * 2 ** 20;

/** Null stands for no file. A folder, a symlink or a large file is "opaque". */
type Content = Uint8Array | null | "opaque";

/** Changes that a person makes in the tree. Each is reported, so that undoing an agent's turn leaves it alone. */
export class PersonFiles {
  readonly #runner: Runner;
  readonly #files: Files;

  constructor(
    private readonly services: Deps<"workspaces" | "documents" | "checkpoints">,
    private readonly workspaceId: string,
  ) {
    this.#runner = services.workspaces.runner(workspaceId);
    this.#files = this.#runner.files;
  }

  async createFolder(path: string): Promise<void> {
    if (await this.#files.stat(path)) throw new AppError("conflict", `"${path}" already exists.`);
    await this.#files.createFolder(path);
  }

  write(path: string, content: Uint8Array | AsyncIterable<Uint8Array>, overwrite: boolean): Promise<void> {
    return this.#reported([path], () => this.#files.write(path, content, overwrite ? {} : { expected: null }));
  }

  async move(from: string, to: string): Promise<void> {
    const unsaved = await this.services.documents.unsavedPaths(this.workspaceId);
    const taken = unsaved.map((path) => movedPath(path, from, to)).find((path) => path && unsaved.includes(path));
    if (taken && !(await this.#files.stat(to))) {
      throw new AppError("conflict", `The deleted "${taken}" still has unsaved text. Save or discard that first.`);
    }
    return this.#reported([from, to], async () => {
      await this.#files.move(from, to);
      await this.services.documents.moved(this.workspaceId, from, to);
    });
  }

  /** Returns the copy's path, which is numbered if the name is taken. */
  async copy(from: string, folder: string): Promise<string> {
    const taken = new Set((await this.#files.list(folder)).map(({ name }) => name));
    const original = nameOf(from);
    const stem = stemLength(original);
    let name = original;
    for (let count = 1; taken.has(name); count++) {
      name = `${original.slice(0, stem)} copy${count > 1 ? ` ${count}` : ""}${original.slice(stem)}`;
    }
    const to = joinPath(folder, name);
    await this.#reported([to], () => this.#files.copy(from, to));
    return to;
  }

  remove(path: string): Promise<TrashEntry> {
    return this.#reported([path], () => this.#runner.trash.put(path));
  }

  async restore(id: string): Promise<TrashEntry> {
    const entry = await this.#runner.trash.restore(id);
    await this.#report(entry.path, null);
    return entry;
  }

  async #reported<T>(paths: string[], change: () => Promise<T>): Promise<T> {
    const before = await Promise.all(paths.map((path) => this.#content(path)));
    const result = await change();
    await Promise.all(paths.map((path, index) => this.#report(path, before[index] ?? null)));
    return result;
  }

  async #report(shown: string, before: Content): Promise<void> {
    const { workspaceId, services } = this;
    const path = joinPath(await this.#files.resolve(parentOf(shown)), nameOf(shown));
    const after = await this.#content(path);
    if (before === "opaque" || after === "opaque") services.checkpoints.noteOutsideChange(workspaceId, [path]);
    else services.documents.reportPersonWrite({ workspaceId, path, before, after });
  }

  async #content(path: string): Promise<Content> {
    try {
      const found = await this.#files.stat(path);
      if (!found) return null;
      const plain = found.kind === "file" && !found.symlink && found.size <= MAX_REPORTED_BYTES;
      return plain ? await this.#files.read(path) : "opaque";
    } catch {
      return "opaque";
    }
  }
}
