/** A piece of a word, with quoting already taken off. */
export type Piece =
  | { type: "text"; text: string; quoted: boolean }
  | { type: "variable"; name: string }
  /** A value that only running the script would tell. */
  | { type: "dynamic" };

export interface ShellWord {
  source: string;
  pieces: Piece[];
}

export interface Redirect {
  access: "read" | "write";
  target: ShellWord;
}

/** One simple command. It has no words if it only assigns or redirects. */
export interface ShellCommand {
  words: ShellWord[];
  /** The names of the variables it sets. */
  assigns: string[];
  redirects: Redirect[];
  /** A here-document or here-string, if its text is fixed. */
  input: string | null;
  /** The command that must have just succeeded, in the same shell, for this one to run. */
  after: ShellCommand | null;
  /** In a loop or function, where it may run any number of times. */
  repeats: boolean;
}

export interface Script {
  /** Every command, at any depth, in the order they would start. */
  commands: ShellCommand[];
  /** The names of the variables it reads. */
  variables: string[];
  /** It has arithmetic or indirection, where the shell treats a variable's value as code. */
  evaluates: boolean;
  /** Why the list of commands may be incomplete. */
  doubts: string[];
}
