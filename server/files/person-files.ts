import { movedPath } from "@/lib/documents/paths";
import { AppError } from "@/lib/errors";
import { joinPath, nameOf, parentOf, stemLength } from "@/lib/files";
import { loadFile } from "@/server/runner/load-file";
import type { Files, Runner, TrashEntry } from "@/server/runner/types";
import type { Deps } from "@/server/services";

/** Larger files are reported by name only. */
const MAX_REPORTED_BYTES = 2 * 2 ** 20;

/** Null stands for no file. A folder, a symlink or a large file is "opaque". */
type Content = Uint8Array | null | "opaque";
type Awaitable<T> = T | Promise<T>;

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

  async write(path: string, content: Uint8Array | AsyncIterable<Uint8Array>, overwrite: boolean): Promise<void> {
    const before = overwrite ? await this.#content(path) : null;
    await this.#files.write(path, content, overwrite ? {} : { expected: null });
    await this.#report(path, before, this.#content(path));
  }

  async move(from: string, to: string): Promise<void> {
    const unsaved = await this.services.documents.unsavedPaths(this.workspaceId);
    const taken = unsaved.map((path) => movedPath(path, from, to)).find((path) => path && unsaved.includes(path));
    if (taken && !(await this.#files.stat(to))) {
      throw new AppError("conflict", `The deleted "${taken}" still has unsaved text. Save or discard that first.`);
    }
    await this.#files.move(from, to);
    // What has just arrived and seems to be nothing is a link that leads nowhere.
    const content = this.#content(to).then((found) => found ?? "opaque");
    await Promise.all([
      this.services.documents.moved(this.workspaceId, from, to),
      this.#report(from, content, null),
      this.#report(to, null, content),
    ]);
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
    await this.#files.copy(from, to);
    await this.#report(to, null, this.#content(to));
    return to;
  }

  async remove(path: string): Promise<TrashEntry> {
    const before = await this.#content(path);
    const entry = await this.#runner.trash.put(path);
    await this.#report(path, before, null);
    return entry;
  }

  async restore(id: string): Promise<TrashEntry> {
    const entry = await this.#runner.trash.restore(id);
    await this.#report(entry.path, null, this.#content(entry.path));
    return entry;
  }

  async #report(shown: string, ...change: [before: Awaitable<Content>, after: Awaitable<Content>]): Promise<void> {
    const { workspaceId, services } = this;
    const [folder, before, after] = await Promise.all([this.#files.resolve(parentOf(shown)), ...change]);
    const path = joinPath(folder, nameOf(shown));
    if (before === "opaque" || after === "opaque") services.checkpoints.noteOutsideChange(workspaceId, [path]);
    else services.documents.reportPersonWrite({ workspaceId, path, before, after });
  }

  #content(path: string): Promise<Content> {
    return loadFile(this.#files, path, MAX_REPORTED_BYTES).then(
      (found) => found && ((!found.symlink && found.bytes) || "opaque"),
      () => "opaque",
    );
  }
}
