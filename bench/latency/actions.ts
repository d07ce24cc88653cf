import { nanoid } from "nanoid";
import { DocumentClient } from "@/lib/documents/client";
import type { Rig } from "./rig";

/** Sets the scene, with a name that is new each time. What it returns is the action, up to when a person sees it. */
type Action = (rig: Rig, name: string) => Promise<() => Promise<unknown>>;

interface Observer<T> {
  onData(value: T): void;
  onError(error: unknown): void;
}

/** Follows a subscription. The function returned waits for its next value that passes. */
function follow<T>(rig: Rig, subscribe: (observer: Observer<T>) => { unsubscribe(): void }) {
  let waiting: Observer<T> | undefined;
  const subscription = subscribe({ onData: (value) => waiting?.onData(value), onError: (e) => waiting?.onError(e) });
  rig.onStop(() => subscription.unsubscribe());
  return (passes: (value: T) => boolean = () => true): Promise<void> =>
    new Promise((resolve, onError) => {
      waiting = { onData: (value) => passes(value) && resolve(), onError };
    });
}

function followFolder(rig: Rig, path: string) {
  const { api, workspaceId } = rig.person;
  return follow<{ files: string[] }>(rig, (observer) => api.files.folder.subscribe({ workspaceId, path }, observer));
}

/** Resolves once the server has all of the editor's typing. */
function inStep(editor: DocumentClient): Promise<void> {
  return new Promise((resolve) => {
    const stop = editor.on({ state: () => editor.state.connected && !editor.state.unsent && resolve(stop()) });
  });
}

async function open(rig: Rig, path: string): Promise<DocumentClient> {
  const editor = new DocumentClient(rig.editors, path);
  await inStep(editor);
  return editor;
}

function type(editor: DocumentClient): Promise<void> {
  editor.edit([{ start: 0, end: 0, text: "x" }]);
  return inStep(editor);
}

/** A file in a folder of its own, so that no earlier action's watch hears of it. */
function newFile(rig: Rig, name: string): string {
  rig.write(`${name}/notes.md`, "Old text\n");
  return `${name}/notes.md`;
}

/** A session of the built-in agent, in which the person has begun to type. `say` resolves at the reply's first text. */
async function openChat(rig: Rig) {
  const { api, workspaceId } = rig.person;
  const session = {
    workspaceId,
    sessionId: nanoid(),
    config: { backend: "builtin", model: null, mode: "accept_edits" },
  } as const;
  await api.sessions.warm.mutate(session);
  let next: ReturnType<typeof follow<unknown>> | undefined;
  async function hear(text: string): Promise<void> {
    next ??= follow(rig, (observer) => api.sessions.watch.subscribe({ sessionId: session.sessionId }, observer));
    await next((update) => JSON.stringify(update).includes(text));
  }
  return {
    ended: () => hear('"turn_ended"'),
    async say(text: string): Promise<void> {
      const sent = api.sessions.send.mutate({ ...session, message: { id: nanoid(), text } });
      // A session can be watched only once it has a message.
      if (!next) await sent;
      await Promise.all([sent, hear("Reply")]);
    },
  };
}

/** The last of the first `count` steps of a turn, from the model's call to the request that brings its result. */
async function useTools(rig: Rig, name: string, count: number) {
  const { model } = rig;
  const path = newFile(rig, name);
  const tools = [
    { name: "read_file", input: { path } },
    { name: "edit_file", input: { path, old_string: "Old", new_string: "New" } },
    { name: "edit_file", input: { path, old_string: "New", new_string: "Newer" } },
  ].slice(0, count);
  const [before, after] = [model.hold(), model.hold()];
  const steps = tools.map((tool) => ({
    text: "Reply",
    tools: [tool],
    hold: tool === tools.at(-1) ? before : undefined,
  }));
  model.reply(name, ...steps, { text: "Done", hold: after });
  await (await openChat(rig)).say(name);
  await before.reached;
  return async () => {
    before.release();
    await after.reached;
    const [result = ""] = model.requests(name).at(-1)?.toolResults ?? [];
    if (!/Old text|^Changed/.test(result)) throw new Error(`The tool failed: ${result}`);
    setImmediate(() => after.release());
  };
}

export const ACTIONS = {
  async "keystroke in the editor"(rig, name) {
    const editor = await open(rig, newFile(rig, name));
    return () => type(editor);
  },

  async "key in the terminal"(rig) {
    const { api, socket, workspaceId } = rig.person;
    const { id } = await api.terminals.create.mutate({ workspaceId, command: "cat", args: [] });
    const terminal = socket("/sockets/terminal", { workspaceId, terminalId: id });
    rig.onStop(() => terminal.close());
    await new Promise((resolve) => terminal.once("message", resolve));
    return () => {
      terminal.send(JSON.stringify({ type: "input", data: "§" }));
      return new Promise((resolve) => terminal.on("message", (data) => String(data).includes("§") && resolve(null)));
    };
  },

  async "expand a folder"(rig, name) {
    newFile(rig, name);
    return () => followFolder(rig, name)();
  },

  async "open a file"(rig, name) {
    const path = newFile(rig, name);
    return () => open(rig, path);
  },

  async "save a file"(rig, name) {
    const editor = await open(rig, newFile(rig, name));
    await type(editor);
    return () => editor.act({ kind: "save" });
  },

  async "create a file"(rig, name) {
    const { api, workspaceId } = rig.person;
    newFile(rig, name);
    const listed = followFolder(rig, name);
    await listed();
    return () =>
      Promise.all([
        listed(({ files }) => files.includes("new.md")),
        api.files.create.mutate({ workspaceId, path: `${name}/new.md`, kind: "file" }),
      ]);
  },

  async "rename a file"(rig, name) {
    const { api, workspaceId } = rig.person;
    const from = newFile(rig, name);
    const listed = followFolder(rig, name);
    await listed();
    return () =>
      Promise.all([
        listed(({ files }) => files.includes("new.md")),
        api.files.move.mutate({ workspaceId, from, to: `${name}/new.md` }),
      ]);
  },

  async "quick open"({ person: { api, workspaceId } }) {
    return () => api.files.find.query({ workspaceId, query: "guide" });
  },

  async search(rig) {
    const { api, workspaceId } = rig.person;
    const search = (observer: Observer<{ type: string }>) =>
      api.search.find.subscribe({ workspaceId, pattern: "needle" }, observer);
    return () => follow(rig, search)(({ type }) => type === "done");
  },

  async "git status"({ person: { api, workspaceId } }) {
    return () =>
      new Promise((resolve, onError) => {
        const status = api.git.status.subscribe(
          { workspaceId },
          { onData: () => resolve(status.unsubscribe()), onError },
        );
      });
  },

  async "Enter to first token, new session"(rig, name) {
    rig.model.reply(name, "Reply");
    const chat = await openChat(rig);
    return () => chat.say(name);
  },

  async "Enter to first token, later message"(rig, name) {
    const hold = rig.model.hold();
    rig.model.reply(`${name} one`, { text: "Reply", hold });
    rig.model.reply(`${name} two`, "Reply");
    const chat = await openChat(rig);
    await chat.say(`${name} one`);
    await Promise.all([chat.ended(), hold.release()]);
    return () => chat.say(`${name} two`);
  },

  "agent reads a file": (rig, name) => useTools(rig, name, 1),
  "agent's first edit, with the checkpoint": (rig, name) => useTools(rig, name, 2),
  "agent's next edit": (rig, name) => useTools(rig, name, 3),
} satisfies Record<string, Action>;

export type ActionName = keyof typeof ACTIONS;

const MAX_SHOWN_CHARS = 160;
let count = 0;

/** Does an action once. `calls` says what was asked of the runner, and in which round trip. */
export async function perform(rig: Rig, name: ActionName): Promise<{ trips: number; ms: number; calls: string[] }> {
  const action: Action = ACTIONS[name];
  const act = await action(rig, `try-${++count}-`);
  await rig.link.reset();
  const started = performance.now();
  await act();
  const { trips, calls } = rig.link;
  return {
    trips,
    ms: performance.now() - started,
    calls: calls.map(
      ({ depth, request }) => `${depth} ${request.method} ${JSON.stringify(request.args).slice(0, MAX_SHOWN_CHARS)}`,
    ),
  };
}
