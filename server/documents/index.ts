import { movedPath } from "@/lib/documents/paths";
import { KeyedQueue } from "@/lib/keyed-queue";
import type { Deps } from "@/server/services";
import { normalizeEndings } from "./codec";
import type { DocumentHost, LiveDocument } from "./live-document";
import { rebase } from "./rebase";
import { DocumentStore, type FileKey } from "./store";
import { TextFile } from "./text-file";
import type { Documents, LiveChange, PersonWrite } from "./types";

export function createDocuments({
  db,
  log,
  lifetime,
  workspaces,
}: Deps<"db" | "log" | "lifetime" | "workspaces">): Documents {
  const store = new DocumentStore(db);
  const live = new Map<string, { key: FileKey; document: LiveDocument }>();
  const queues = new KeyedQueue();
  const liveListeners = new Set<(change: LiveChange) => void>();
  const writeListeners = new Set<(write: PersonWrite) => void>();
  /** No document opens while unsaved text is on its way to a new path. */
  let moving = Promise.resolve();
  const onError = (error: unknown): void => log.warn({ err: error }, "A live document failed to update");

  function emit<Event>(listeners: Set<(event: Event) => void>, event: Event): void {
    for (const listener of listeners) {
      try {
        listener(event);
      } catch (error) {
        onError(error);
      }
    }
  }

  function exclusive<T>(key: FileKey, task: () => Promise<T>): Promise<T> {
    return queues.add(idOf(key), task);
  }

  /**
   * Two names for one file share a queue and a document. A path is nearly always the file's real one, so the file is
   * read while that is checked, which saves a round trip to a remote runner.
   */
  async function withFile<T>(
    workspaceId: string,
    path: string,
    task: (file: TextFile, document: LiveDocument | undefined) => Promise<T>,
  ): Promise<T> {
    const runner = workspaces.runner(workspaceId);
    function at<Result>(path: string, work: (run: () => Promise<T>) => Promise<Result>): Promise<Result> {
      const key = { workspaceId, path };
      return exclusive(key, () => {
        const document = live.get(idOf(key))?.document;
        const file = document?.file ?? new TextFile(key, runner, store);
        return file.readingAhead(() => work(() => task(file, document)));
      });
    }
    const outcome = await at<{ result: T } | string>(path, async (run) => {
      const real = await runner.files.resolve(path);
      return real === path ? { result: await run() } : real;
    });
    return typeof outcome === "string" ? at(outcome, (run) => run()) : outcome.result;
  }

  async function load(file: TextFile, seed: string | null): Promise<LiveDocument> {
    const { key } = file;
    await store.sweep();
    const { LiveDocument } = await import("./live-document");
    const host: DocumentHost = {
      exclusive: (task) => exclusive(key, task),
      notify: (kind) => live.has(idOf(key)) && emit(liveListeners, { ...key, kind }),
      personWrote: (before, after) => emit(writeListeners, { ...key, before, after }),
      left: () => {
        exclusive(key, async () => {
          if (document.room.empty && live.get(idOf(key))?.document === document) await unload(key);
        }).catch(onError);
      },
      onError,
    };
    const document = await LiveDocument.load(file, store, host, seed);
    live.set(idOf(key), { key, document });
    emit(liveListeners, { ...key, kind: "open" });
    return document;
  }

  async function unload(key: FileKey): Promise<void> {
    const entry = live.get(idOf(key));
    if (!entry) return;
    live.delete(idOf(key));
    await entry.document.close();
    emit(liveListeners, { ...key, kind: "close" });
  }

  const openIn = (workspaceId: string) => [...live.values()].filter(({ key }) => key.workspaceId === workspaceId);

  async function move(workspaceId: string, from: string, to: string): Promise<void> {
    if (from === to) return;
    await queues.settled();
    // A document that was open at the destination, on a deleted file, starts over there too.
    const affected = openIn(workspaceId).flatMap(({ key, document }) => {
      const path = movedPath(key.path, from, to) ?? movedPath(key.path, to, to);
      return path === null ? [] : [{ key, document, path }];
    });
    await Promise.all(affected.map(({ key }) => exclusive(key, () => unload(key))));
    try {
      await store.move(workspaceId, (path) => movedPath(path, from, to));
    } finally {
      for (const { document, path } of affected) document.room.broadcast({ type: "moved", path });
    }
  }

  lifetime.onClose(async () => {
    await queues.settled();
    await Promise.all([...live.values()].map(({ key }) => exclusive(key, () => unload(key))));
  });

  return {
    readText: (workspaceId, path) =>
      withFile(workspaceId, path, async (file, document) => document?.read() ?? file.readable(await file.read()).text),

    writeText: (workspaceId, path, text, base) =>
      withFile(workspaceId, path, (file, document) => {
        if (document) return document.writeForAgent(text, base);
        return file.untilWritten(async () => {
          const over = file.replaceable(await file.read());
          const merged = over ? rebase(file.key.path, base ?? over.text, over.text, text) : text;
          return (await file.write(merged, over)) !== null;
        });
      }),

    editText: (workspaceId, path, change) =>
      withFile(workspaceId, path, async (file, document) => {
        const edit = (text: string): string => normalizeEndings(change(text));
        if (document) return document.editForPerson(edit);
        let changed = false;
        await file.untilWritten(async () => {
          const over = file.readable(await file.read());
          const text = edit(over.text);
          changed = text !== over.text;
          if (!changed) return true;
          const written = await file.write(text, over);
          if (written) emit(writeListeners, { ...file.key, before: over.bytes, after: written.bytes });
          return written !== null;
        });
        return changed;
      }),

    liveText: (workspaceId, path) => live.get(idOf({ workspaceId, path }))?.document.room.text ?? null,
    openPaths: (workspaceId) => openIn(workspaceId).map(({ key }) => key.path),
    unsavedTexts: (workspaceId) =>
      openIn(workspaceId).flatMap(({ key, document }) =>
        document.dirty ? { path: key.path, text: document.room.text } : [],
      ),

    onLiveChange(listener) {
      liveListeners.add(listener);
      return () => liveListeners.delete(listener);
    },

    onPersonWrite(listener) {
      writeListeners.add(listener);
      return () => writeListeners.delete(listener);
    },

    reportPersonWrite: (write) => emit(writeListeners, write),

    moved(workspaceId, from, to) {
      const done = moving.then(() => move(workspaceId, from, to));
      moving = done.catch(() => {});
      return done;
    },

    setEncoding: (workspaceId, path, encoding) =>
      withFile(workspaceId, path, async (file, document) => {
        await store.setEncoding(file.key, encoding);
        await document?.refresh();
      }),

    unsavedPaths: (workspaceId) => store.unsavedPaths(workspaceId),

    async attach(workspaceId, path, viewer) {
      await moving;
      return withFile(workspaceId, path, async (file, document) =>
        (document ?? (await load(file, viewer.seed))).attach(viewer),
      );
    },
  };
}

function idOf({ workspaceId, path }: FileKey): string {
  return `${workspaceId}/${path}`;
}
