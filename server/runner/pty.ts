import { existsSync } from "node:fs";
import { readlink } from "node:fs/promises";
import { constants } from "node:os";
import { basename } from "node:path";
import { isAlive } from "./process-groups";
import { type Processes, startError } from "./processes";
import type { Exit, Pty, Runner, SpawnOptions } from "./types";

const EXIT_CHECK_MS = 20;

function userShell(env: Record<string, string>): Pick<SpawnOptions, "command" | "args"> {
  const command = [env.SHELL, "/bin/bash"].find((shell) => shell && existsSync(shell)) ?? "/bin/sh";
  // macOS sets up PATH in login shells only.
  return { command, args: process.platform === "darwin" ? ["-l"] : [] };
}

function signalName(signal: number | undefined): string | null {
  return Object.entries(constants.signals).find(([, number]) => number === signal)?.[0] ?? null;
}

export async function openPty(processes: Processes, options: Parameters<Runner["pty"]>[0]): Promise<Pty> {
  const { spawn } = await import("node-pty");
  const { command, args } = options.command
    ? { command: options.command, args: options.args ?? [] }
    : userShell(processes.env);
  const env = {
    COLORTERM: "truecolor",
    TERM_PROGRAM: "wheelhouse",
    // Without a UTF-8 locale, shells mangle every character outside ASCII.
    LANG: processes.env.LANG ?? (process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8"),
    ...Object.fromEntries(["TMUX", "TMUX_PANE", "STY", "COLUMNS", "LINES"].map((name) => [name, null])),
    ...options.env,
  };
  const place = await processes.prepare({ cwd: options.cwd, env });
  let pty: ReturnType<typeof spawn>;
  try {
    pty = spawn(command, args, { ...place, name: "xterm-256color", cols: options.cols, rows: options.rows });
  } catch (error) {
    throw startError(command, error);
  }

  const group = processes.groups.track(pty.pid, null, "SIGHUP");
  let running = true;
  const exited = new Promise<Exit>((resolve) => {
    pty.onExit(({ exitCode, signal }) => {
      running = false;
      group.leaderExited();
      resolve(signal ? { code: null, signal: signalName(signal) } : { code: exitCode, signal: null });
    });
  });

  let exitCheck: NodeJS.Timeout | undefined;
  function resume(): void {
    clearInterval(exitCheck);
    exitCheck = undefined;
    pty.resume();
  }

  return {
    program: basename(command),
    exited,
    onData: (listener) => void pty.onData(listener),
    write(data) {
      if (running) pty.write(typeof data === "string" ? data : Buffer.from(data));
    },
    resize({ cols, rows }) {
      try {
        if (running) pty.resize(cols, rows);
      } catch {
        // The device closes a moment before the exit is reported.
      }
    },
    pause() {
      if (!isAlive(pty.pid)) return;
      pty.pause();
      // node-pty discards what is still unread 200 ms after the exit.
      exitCheck ??= setInterval(() => isAlive(pty.pid) || resume(), EXIT_CHECK_MS).unref();
    },
    resume,
    foreground: async () => basename(running ? pty.process : command),
    folder: async () => (running ? readlink(`/proc/${pty.pid}/cwd`).catch(() => place.cwd) : place.cwd),
    async kill() {
      resume();
      // Just after the fork, the process is not yet the leader of a group.
      if (running) pty.kill("SIGHUP");
      await group.end();
    },
  };
}
