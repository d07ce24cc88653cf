import { names, parseOptions, requireKnown, word } from "./options";
import { touchSecretsInReach } from "./searches";
import type { Call, Validator, Word } from "./types";

const NO_FILES = `: true false exit break continue return wait echo pwd sleep seq yes basename dirname expr tr which type
  whoami id groups uname nproc uptime free df arch locale tty pgrep`;

interface Reader {
  /** Options whose value is no file. */
  valued?: string;
  /** Options whose value is a file that is read. */
  reads?: string;
  /** Options whose value is a file that is written. */
  writes?: string;
  /** Options that start a program or reach files that the arguments do not name. */
  unsafe?: string;
  /** The first operand is a pattern, unless one of these options gives it. */
  pattern?: string;
  /** Reads whole folders. */
  deep?: boolean;
  /** A second operand is written to. */
  output?: boolean;
}

const GREP: Reader = {
  valued: "-e -m -A -B -C -d -D --directories --regexp --include --exclude --exclude-dir --max-count --context",
  reads: "-f --file --exclude-from",
  unsafe: "-R --dereference-recursive",
  pattern: "-e -f --regexp --file",
  deep: true,
};

const READERS: Record<string, Reader> = {
  ...Object.fromEntries(
    names(
      "cat tac nl rev ls stat realpath readlink cmp comm paste join fold column od hexdump strings md5sum sha1sum sha256sum sha512sum shasum cksum",
    ).map((name) => [name, {}]),
  ),
  grep: GREP,
  egrep: GREP,
  fgrep: GREP,
  rg: {
    valued:
      "-e -g -t -T -m -A -B -C -M -j -r -d --regexp --glob --iglob --type --type-not --max-count --context --replace --max-depth",
    reads: "-f --file --ignore-file",
    unsafe: "-L -z --pre --hostname-bin --follow --search-zip",
    pattern: "-e -f --regexp --file --files",
    deep: true,
  },
  fd: {
    valued: "-e -t -d -E --extension --type --max-depth --exclude",
    reads: "--search-path --base-directory",
    unsafe: "-x -X --exec --exec-batch",
    pattern: "",
  },
  head: { valued: "-n -c" },
  tail: { valued: "-n -c" },
  cut: { valued: "-d -f -c -b" },
  wc: { unsafe: "--files0-from" },
  du: { valued: "-d", unsafe: "--files0-from" },
  diff: { valued: "-U -x -I", reads: "--from-file --to-file", deep: true },
  file: { unsafe: "-C -f --compile --files-from" },
  sort: {
    valued: "-k -t -S",
    writes: "-o -T --output --temporary-directory",
    unsafe: "--compress-program --files0-from",
  },
  uniq: { valued: "-f -s -w", output: true },
  xxd: { valued: "-l -s -c -g", output: true },
  base64: { valued: "-w", writes: "-o --output" },
  tree: { valued: "-L -I -P", writes: "-o", unsafe: "-R" },
  jq: { valued: "--indent", reads: "-f --from-file", pattern: "-f --from-file" },
};

async function read(call: Call): Promise<void> {
  const { valued = "", reads = "", writes = "", unsafe = "", pattern, deep, output } = READERS[call.program] ?? {};
  const options = parseOptions(call.args, `${valued} ${reads} ${writes}`);
  if (unsafe || writes || output) requireKnown(call);
  else
    await call.touch(
      "read",
      call.args.filter(({ known }) => !known),
    );
  if (options.has(unsafe))
    call.report("unknown", `With these options, ${call.program} can do more than read the files it names.`);
  const files = options.operands.slice(pattern !== undefined && !options.has(pattern) ? 1 : 0);
  const sources = files.length > 0 ? files : [word(".")];
  await call.touch(deep ? "tree" : "read", [...sources, ...options.values(reads)]);
  if (deep) await touchSecretsInReach(call, options, sources);
  await call.touch("write", [...options.values(writes), ...(output ? files.slice(1) : [])]);
  if (call.program === "jq" && /\benv\b|\$ENV/.test(options.operands[0]?.text ?? "")) {
    call.report("run", "The environment may hold secrets.");
  }
}

const ADDRESS = String.raw`(?:\d+|\$|/(?:[^/\\\n[]|\\.|\[[^\]/\n]+\])*/)`;
const substitution = (mark: string): string =>
  String.raw`s(?:[${mark}](?:[^${mark}\\\n[]|\\.|\[[^\]${mark}\n]*\])*){2}[${mark}][gpiI\d]*`;
/** One sed command that only prints, deletes or substitutes. Others, such as `e` and `w`, run programs and write files. */
const PLAIN_SED = new RegExp(
  String.raw`\s*(?:${ADDRESS}(?:,(?:${ADDRESS}|\+\d+))?!?)?\s*(?:[pdq=]|${[..."/|#@,"].map(substitution).join("|")})\s*(?:;|$)`,
  "gy",
);

async function sed(call: Call): Promise<void> {
  // `-i` takes an optional suffix, which BSD sed wants as an argument of its own.
  const args = call.args.filter((arg, index) => arg.text !== "" || call.args[index - 1]?.text !== "-i");
  const options = parseOptions(
    args.map((arg) => (/^-i\.?\w+$/.test(arg.text) ? word("-i") : arg)),
    "-e -f --expression --file",
  );
  const given = options.values("-e --expression");
  const scripts = given.length > 0 ? given : options.operands.slice(0, 1);
  const plain = scripts.every(({ text }) => text.length < 5000 && text.replace(PLAIN_SED, "").trim() === "");
  const understood = options.flags.every(
    ({ name, value }) =>
      /^(-[neEirsuz]|--(expression|quiet|regexp-extended))$/.test(name) || (name === "--in-place" && !value),
  );
  if (requireKnown(call) && !(plain && understood))
    call.report("unknown", "This sed script may run programs or write other files.");
  await call.touch(options.has("-i --in-place") ? "write" : "read", options.operands.slice(given.length > 0 ? 0 : 1));
}

async function awk(call: Call): Promise<void> {
  const { flags, operands } = parseOptions(call.args, "-F -v", true);
  const [program, ...files] = operands;
  const text = program?.text ?? "";
  const prints = text.search(/print/);
  const acts = /system|getline|ENVIRON|ARGV|@|\\\n/.test(text) || (prints >= 0 && /[>|]/.test(text.slice(prints)));
  if (requireKnown(call) && (acts || flags.some(({ name }) => name !== "-F" && name !== "-v"))) {
    call.report("unknown", "This awk program may run programs or write files.");
  }
  await call.touch("read", files);
}

async function find(call: Call): Promise<void> {
  requireKnown(call);
  const args = call.args.filter(({ text }, index) => index > 0 || !/^(-[HP]|--)$/.test(text));
  const firstTest = args.findIndex(({ text }) => /^[-(!]/.test(text));
  const named = firstTest < 0 ? args : args.slice(0, firstTest);
  const starts = named.length > 0 ? named : [word(".")];
  await call.touch("read", starts);
  for (let index = named.length; index < args.length; index++) {
    const { text } = args[index] as Word;
    if (/^-(L|O\d|D|follow|files0-from)$/.test(text))
      call.report("unknown", `With ${text}, find may leave the folders it names.`);
    if (/^-f(print[0f]?|ls)$/.test(text)) await call.touch("write", args.slice(index + 1, index + 2));
    if (text === "-delete") {
      call.report("risky", "This deletes every file that find matches.");
      await call.touch(
        "remove",
        starts.filter((start) => start.text !== "."),
      );
    }
    if (/^-(exec|ok)(dir)?$/.test(text)) {
      const length = args.slice(index).findIndex((arg) => arg.text === ";" || arg.text === "+");
      const end = length < 0 ? args.length : index + length;
      if (text.endsWith("dir")) call.report("unknown", "This runs a command in every folder that find matches.");
      await call.launch(
        args.slice(index + 1, end).map((arg) => (arg.text.includes("{}") ? { ...arg, known: false } : arg)),
      );
      index = end;
    }
  }
}

/** For programs that only report, unless an argument matches. */
function reportsUnless(programs: string, pattern: RegExp, reason: string): Validator {
  return {
    programs: names(programs),
    check(call) {
      if (requireKnown(call) && call.args.some(({ text }) => pattern.test(text))) call.report("unknown", reason);
    },
  };
}

export const readerValidators: Validator[] = [
  { programs: names(NO_FILES), check: () => {} },
  { programs: Object.keys(READERS), check: read },
  { programs: ["sed"], check: sed },
  { programs: names("awk gawk mawk"), check: awk },
  { programs: ["find"], check: find },
  { programs: ["printenv"], check: (call) => call.report("run", "The environment may hold secrets.") },
  {
    programs: ["printf"],
    check(call) {
      if (requireKnown(call, call.args.slice(0, 1)) && call.args[0]?.text.startsWith("-v")) {
        call.report("unknown", "This sets a shell variable.");
      }
    },
  },
  reportsUnless("test [", /^-[vR]$/, "The shell evaluates a variable's name as code here."),
  reportsUnless("date", /^(-[a-zA-Z]*[sf]$|-s|--s|--f|\d{8})/, "This may set the clock."),
  reportsUnless("hostname", /^(?!-[fsiI]$)/, "This may rename the machine."),
  reportsUnless("ps", /^[a-df-zA-Z]*e[a-zA-Z]*$|^-\w*E|environ/, "This shows the environment of other processes."),
];
