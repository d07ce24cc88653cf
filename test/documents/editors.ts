import { onTestFinished } from "vitest";
import { type Backup, DocumentClient } from "@/lib/documents/client";
import { type Link, SocketLink } from "@/lib/documents/link";
import { createEmitter } from "@/lib/emitter";
import type { TestApp } from "@/test/support/app";

/** The browser's own document client on a real socket, with a switch for its network. */
export class Editor {
  client: DocumentClient;
  #socket: SocketLink | null = null;
  readonly #changed = createEmitter();
  readonly #link: Link = { channel: (receive) => this.#socket?.channel(receive) ?? null, onChange: this.#changed.on };

  constructor(
    private readonly app: TestApp,
    path: string,
    private readonly name = "Tester",
  ) {
    this.client = new DocumentClient(this.#link, path);
    onTestFinished(() => this.offline());
  }

  get text() {
    return this.client.text;
  }

  get status() {
    return this.client.state.status;
  }

  /** Resolves once the server has this editor's typing, or has refused the file. */
  async online() {
    if (!this.#socket) {
      const query = { workspaceId: this.app.workspaceId, id: this.name, name: this.name };
      this.#socket = new SocketLink(() => this.app.socket("/sockets/document", query));
      this.#socket.onChange(() => this.#changed.emit());
    }
    await this.until(({ connected, unsent, refusal }) => (connected && !unsent) || refusal);
    return this;
  }

  offline() {
    this.#socket?.close();
    this.#socket = null;
  }

  /** A new page, which has only what the old one left in the browser's storage. */
  reload() {
    const backup: Backup | undefined = structuredClone(this.client.backup) ?? undefined;
    this.client.close();
    this.offline();
    this.client = new DocumentClient(this.#link, this.client.path, backup);
  }

  until(done) {
    return new Promise<void>((resolve) => {
      const check = () => done(this.client.state) && resolve(stop());
      const stop = this.client.on({ state: check });
      check();
    });
  }

  /** Types `text` right after the first `after`. */
  type(after: string, text: string) {
    if (!this.text.includes(after)) throw new Error(`The editor does not hold ${after}`);
    const at = this.text.indexOf(after) + after.length;
    this.client.edit([{ start: at, end: at, text }]);
    this.client.endUndoStep();
  }

  save() {
    return this.client.act({ kind: "save" });
  }

  resolve(choice, conflicts = this.status.conflicts) {
    return this.client.act({ kind: "resolve", ids: conflicts.map(({ id }) => id), choice });
  }
}

export function openEditor(app: TestApp, path: string, name?: string) {
  return new Editor(app, path, name).online();
}

/** Changes a file as an agent's edit tool does. */
export async function agentEdit(app: TestApp, path: string, from: string, to: string) {
  const base = await app.services.documents.readText(app.workspaceId, path);
  await app.services.documents.writeText(app.workspaceId, path, base.replace(from, to), base);
}
