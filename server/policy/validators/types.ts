import type { Level } from "../findings";
import type { Access } from "../places";
import type { Scope } from "../secret-files";
import type { Word } from "../shell/expand";

export type { Word };

/** One start of a program, and the means to say what it would do. A validator that says nothing calls it read-only. */
export interface Call {
  /** In lower case, without its folder or a trailing version. */
  program: string;
  args: Word[];
  /** The absolute path of the folder it runs in. */
  cwd: string;
  /** The absolute path of the workspace. */
  root: string;
  /** The text on its standard input, if the script spells it out. */
  input: string | null;
  /**
   * `scope` is what "Always allow" offers: that many leading arguments followed by anything, this exact command
   * (the default), or nothing.
   */
  report(level: Level, reason: string, scope?: number | "exact" | "none"): void;
  touch(access: Access, paths: Word[]): Promise<void>;
  /** Reports that it runs a development tool, and judges the arguments that may be paths. */
  runs(scope?: number | "exact"): Promise<void>;
  assign(name: string): void;
  /** Judges a command that this one starts. With `anyProgram`, one that no validator knows counts as a project tool. */
  launch(words: Word[], options?: { cwd?: Word; anyProgram?: boolean }): Promise<void>;
  /** Judges shell text that this one runs. */
  script(text: Word): Promise<void>;
  /** Judges shell text from one of the project's files. Only known dangers count, up to `worst`. */
  projectScript(text: string, options: { origin: string; worst: "risky" | "deny"; cwd?: string }): Promise<void>;
  /** The same call, made in another folder. Null, and reported, if the folder is not known. */
  inFolder(folder: Word): Promise<Call | null>;
  /** The shell itself moves to a folder, for the commands that follow. */
  enter(folder: Word): Promise<void>;
  /** A small text file of the workspace, or null. */
  readText(path: string): Promise<string | null>;
  list(folder: string): Promise<string[]>;
  /** The secret files under a workspace folder, relative to it. */
  secretsUnder(folder: string, scope: Scope): Promise<string[]>;
}

export interface Validator {
  programs: string[];
  check(call: Call): void | Promise<void>;
}
