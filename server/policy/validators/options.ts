import type { Call, Word } from "./types";

export interface Options {
  /** In order. A cluster such as `-rf` is taken apart. */
  flags: { name: string; value: Word | null }[];
  operands: Word[];
  /** Also matches a shortened long option, since most programs accept those. */
  has(names: string): boolean;
  values(names: string): Word[];
}

export function word(text: string): Word {
  return { text, known: true };
}

/** Splits a list of names at blanks. */
export function names(list: string): string[] {
  return list.split(/\s+/).filter(Boolean);
}

/**
 * Reads arguments in the manner of getopt. `valued` names the options that take a value.
 * With `inOrder`, the first operand ends the options, as it does for a launcher.
 */
export function parseOptions(args: Word[], valued = "", inOrder = false): Options {
  const takesValue = new Set(names(valued));
  const flags: Options["flags"] = [];
  let operands: Word[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] as Word;
    const { text } = arg;
    const isOperand = !text.startsWith("-") || text === "-";
    if (text === "--" || (isOperand && inOrder)) {
      operands = operands.concat(args.slice(isOperand ? index : index + 1));
      break;
    }
    if (isOperand) operands.push(arg);
    else if (text.startsWith("--") || takesValue.has(text)) {
      const equals = text.indexOf("=");
      if (equals > 0) flags.push({ name: text.slice(0, equals), value: { ...arg, text: text.slice(equals + 1) } });
      else flags.push({ name: text, value: takesValue.has(text) ? (args[++index] ?? null) : null });
    } else {
      for (let at = 1; at < text.length; at++) {
        const name = `-${text[at]}`;
        if (takesValue.has(name)) {
          const rest = text.slice(at + 1).replace(/^=/, "");
          flags.push({ name, value: rest ? { ...arg, text: rest } : (args[++index] ?? null) });
          break;
        }
        flags.push({ name, value: null });
      }
    }
  }
  const named = (list: string): Options["flags"] => {
    const wanted = names(list);
    return flags.filter(({ name }) =>
      wanted.some((full) => full === name || (name.length > 2 && !takesValue.has(name) && full.startsWith(name))),
    );
  };
  return {
    flags,
    operands,
    has: (list) => named(list).length > 0,
    values: (list) => named(list).flatMap(({ value }) => value ?? []),
  };
}

/** Reports an argument that could turn out to be anything, a dangerous option included. */
export function requireKnown(call: Call, words: Word[] = call.args): boolean {
  const unknown = words.find(({ known }) => !known);
  if (unknown) call.report("unknown", `What ${unknown.text} will be is only known when it runs.`, "none");
  return !unknown;
}

/** How many arguments lead up to and include this one: the scope of a rule for a subcommand. */
export function through(call: Call, arg: Word | undefined): number {
  return arg ? call.args.indexOf(arg) + 1 : 0;
}
