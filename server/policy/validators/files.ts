import { posix } from "node:path";
import { names, parseOptions, requireKnown, word } from "./options";
import type { Call, Validator, Word } from "./types";

async function remove(call: Call): Promise<void> {
  const options = parseOptions(call.args);
  requireKnown(call);
  if (options.has("--no-preserve-root"))
    call.report("deny", "--no-preserve-root exists only to delete the whole system.");
  if (options.operands.some(({ glob }) => glob && /^\/\.?\*+(\/\*+)*$/.test(glob.replace(call.root, "")))) {
    call.report("risky", "This deletes everything in the workspace.", "none");
  }
  await call.touch("remove", options.operands);
}

/** `cp`, `mv` and `ln`: the last operand, or `-t`, is where the others land. */
async function transfer(call: Call): Promise<void> {
  const options = parseOptions(call.args, "-t -S --target-directory --suffix");
  requireKnown(call);
  const named = options.values("-t --target-directory");
  const sources = named.length > 0 || options.operands.length < 2 ? options.operands : options.operands.slice(0, -1);
  const target = named.at(-1) ?? options.operands[sources.length] ?? word(".");
  const inside = sources.map((source): Word => ({ ...target, text: `${target.text}/${posix.basename(source.text)}` }));
  const isFolder =
    named.length > 0 ||
    sources.length > 1 ||
    /(^|\/)\.{0,2}$/.test(target.text) ||
    (await call.list(target.text)).length > 0;
  await call.touch("write", isFolder ? inside : [target]);
  if (call.program === "ln") {
    // Whatever a link points at can be changed through it, later in the same command too.
    const from = isFolder ? target.text : posix.dirname(target.text);
    const symbolic = options.has("-s --symbolic") && !options.has("-r --relative");
    const pointee = (source: Word): Word =>
      symbolic && !source.text.startsWith("/") ? { ...source, text: `${from}/${source.text}` } : source;
    await call.touch("write", sources.map(pointee));
    call.report("unknown", "A link changes where other paths lead.");
  } else {
    await call.touch(call.program === "mv" ? "remove" : "tree", sources);
    if (options.has("-s -l --symbolic-link --link")) call.report("unknown", "A link changes where other paths lead.");
  }
}

async function chmod(call: Call): Promise<void> {
  requireKnown(call);
  const isOption = ({ text }: Word): boolean => /^(--|-[RvfchHLP]+$)/.test(text);
  const options = parseOptions(call.args.filter(isOption));
  const [mode, ...files] = call.args.filter((arg) => !isOption(arg));
  const text = mode?.text.slice(0, 100) ?? "";
  if (/^[+=]?0*[2-7]\d{3}$|[+=][rwxXt]*s/.test(text))
    call.report("deny", "Agents may not make setuid or setgid files.");
  else if (/^[+=]?\d*[2367]$|[ao][ugoa]*[+=][rxX]*[wug]/.test(text))
    call.report("risky", "This lets every user on the machine write to the files.");
  if (options.has("--reference")) call.report("unknown", "The mode comes from another file.");
  await call.touch("write", files);
  if (!options.has("-R --recursive")) return;
  call.report("risky", "This changes the mode of a whole tree.");
  await call.touch(
    "remove",
    files.filter((file) => posix.resolve(call.cwd, file.text) !== call.root),
  );
}

async function tar(call: Call): Promise<void> {
  const args = call.args.map((arg, index) =>
    index === 0 && !arg.text.startsWith("-") ? { ...arg, text: `-${arg.text}` } : arg,
  );
  const options = parseOptions(args, "-f -C --file --directory --exclude");
  const plain = options.flags.every(({ name }) =>
    /^(-[ctzjJavfC]|--(create|list|gzip|verbose|file|exclude))$/.test(name),
  );
  const archives = options.values("-f --file");
  if (requireKnown(call) && (!plain || options.has("-C") || archives.some(({ text }) => text.includes(":")))) {
    call.report("unknown", "Which files tar will write cannot be told from the command.");
  }
  await call.touch(options.has("-c --create") ? "write" : "read", archives);
  await call.touch("tree", options.operands);
}

function writer(programs: string, valued: string): Validator {
  return {
    programs: names(programs),
    async check(call) {
      requireKnown(call);
      await call.touch("write", parseOptions(call.args, valued).operands);
    },
  };
}

export const fileValidators: Validator[] = [
  { programs: names("rm rmdir unlink"), check: remove },
  { programs: names("cp mv ln"), check: transfer },
  { programs: ["chmod"], check: chmod },
  { programs: ["tar"], check: tar },
  writer("mkdir", "-m --mode"),
  writer("touch", "-d -t -r --date"),
  writer("tee", ""),
  writer("truncate", "-s --size"),
  { programs: ["mktemp"], check: (call) => call.runs() },
  {
    programs: names("shred chown chgrp"),
    async check(call) {
      call.report("risky", `What ${call.program} does is hard to take back.`);
      await call.touch(
        "remove",
        parseOptions(call.args, "-n -s")
          .operands.slice(call.program === "shred" ? 0 : 1)
          .filter(({ text }) => text !== "."),
      );
    },
  },
  {
    programs: ["dd"],
    async check(call) {
      requireKnown(call);
      const valuesOf = (key: string): Word[] =>
        call.args
          .filter(({ text }) => text.startsWith(key))
          .map((arg) => ({ ...arg, text: arg.text.slice(key.length) }));
      await call.touch("read", valuesOf("if="));
      await call.touch("write", valuesOf("of="));
    },
  },
];
