import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { AppError } from "@/lib/errors";
import type { TerminalInfo } from "@/lib/terminal/protocol";
import type { SpawnOptions, TerminalSize } from "@/server/runner/types";
import type { Deps } from "@/server/services";
import type { Terminal } from "./terminal";

const MAX_TERMINALS = 32;
/** A shell that fails sooner than this keeps its tab, so that the reason can be read. */
const FAILED_START_MS = 1000;

/** Without a command, the user's shell. */
export type NewTerminal = Partial<SpawnOptions & TerminalSize> & { name?: string; openedBy?: string };

/** Terminals belong to a workspace, not to a browser. They last until they are closed or the server stops. */
export interface Terminals {
  /** A shell's terminal goes when the shell ends. A command's stays, with its output and exit status. */
  create(workspaceId: string, options?: NewTerminal): Promise<TerminalInfo>;
  list(workspaceId: string): TerminalInfo[];
  get(workspaceId: string, id: string): Terminal;
  /** Whether a program is running in any of the workspace's terminals. */
  anyBusy(workspaceId: string): Promise<boolean>;
  close(workspaceId: string, id: string): Promise<void>;
  closeOpenedBy(workspaceId: string, personId: string): Promise<void>;
  onChange(workspaceId: string, listener: () => void): () => void;
}

export function createTerminals({ workspaces, lifetime }: Deps<"workspaces" | "lifetime">): Terminals {
  const open = new Map<string, { workspaceId: string; openedBy?: string; terminal: Terminal }>();
  const changes = new EventEmitter().setMaxListeners(0);
  lifetime.onClose(() => Promise.all([...open].map(([id, { workspaceId }]) => terminals.close(workspaceId, id))));

  const terminals: Terminals = {
    async create(workspaceId, { name, openedBy, cols = 80, rows = 24, ...program } = {}) {
      const { Terminal } = await import("./terminal");
      if (terminals.list(workspaceId).length >= MAX_TERMINALS) {
        throw new AppError("too_large", `A workspace can have ${MAX_TERMINALS} terminals. Close one first.`);
      }
      const pty = await workspaces.runner(workspaceId).pty({ ...program, cols, rows });
      const id = randomUUID();
      const onChange = (): void => void changes.emit(workspaceId);
      const { command } = program;
      const terminal = new Terminal(pty, { id, name, command, cols, rows, onChange });
      const startedAt = Date.now();
      open.set(id, { workspaceId, openedBy, terminal });
      onChange();
      void terminal.exited.then(async ({ code }) => {
        const failedToStart = code !== 0 && Date.now() - startedAt < FAILED_START_MS;
        if (!command && !failedToStart) await terminals.close(workspaceId, id);
      });
      return terminal.info;
    },

    list: (workspaceId) =>
      [...open.values()].filter((entry) => entry.workspaceId === workspaceId).map(({ terminal }) => terminal.info),

    get(workspaceId, id) {
      const entry = open.get(id);
      if (entry?.workspaceId !== workspaceId) throw new AppError("not_found", "That terminal has been closed.");
      return entry.terminal;
    },

    async anyBusy(workspaceId) {
      const busy = terminals.list(workspaceId).map(({ id }) => terminals.get(workspaceId, id).busy());
      return (await Promise.all(busy)).includes(true);
    },

    async close(workspaceId, id) {
      const entry = open.get(id);
      if (entry?.workspaceId !== workspaceId) return;
      open.delete(id);
      changes.emit(workspaceId);
      await entry.terminal.close();
    },

    async closeOpenedBy(workspaceId, personId) {
      const theirs = [...open].filter(([, { openedBy }]) => openedBy === personId);
      await Promise.all(theirs.map(([id]) => terminals.close(workspaceId, id)));
    },

    onChange(workspaceId, listener) {
      changes.on(workspaceId, listener);
      return () => changes.off(workspaceId, listener);
    },
  };
  return terminals;
}
