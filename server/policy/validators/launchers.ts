import { names, parseOptions, requireKnown, word } from "./options";
import type { Call, Validator, Word } from "./types";

/** Programs that start the rest of their arguments: the options they have, and how many operands are their own. */
const WRAPPERS: Record<string, { valued?: string; plain?: string; own?: number }> = {
  builtin: {},
  busybox: {},
  chronic: {},
  coproc: {},
  exec: { valued: "-a", plain: "-c -l" },
  ionice: { valued: "-c -n --class --classdata", plain: "-t" },
  nice: { valued: "-n --adjustment", plain: "-0 -1 -2 -3 -4 -5 -6 -7 -8 -9" },
  nohup: {},
  setsid: { plain: "-f -w --fork --wait" },
  stdbuf: { valued: "-i -o -e --input --output --error" },
  taskset: { plain: "-c", own: 1 },
  time: { valued: "-f --format", plain: "-p -v -l --verbose" },
  timeout: { valued: "-k -s --kill-after --signal", plain: "-v --foreground --preserve-status --verbose", own: 1 },
  unbuffer: {},
  "xvfb-run": { valued: "-s -n --server-args", plain: "-a --auto-servernum" },
};

/** An option that is not listed might take a value, which would shift where the command starts. */
function operandsAfter(call: Call, valued = "", plain = ""): ReturnType<typeof parseOptions> {
  const options = parseOptions(call.args, valued, true);
  const listed = names(`${valued} ${plain}`);
  const stranger = options.flags.find(({ name }) => !listed.includes(name));
  if (stranger) call.report("unknown", `The guard does not know the option ${stranger.name} of ${call.program}.`);
  requireKnown(call, call.args.slice(0, call.args.length - options.operands.length));
  return options;
}

function joined(words: Word[]): Word {
  return { text: words.map(({ text }) => text).join(" "), known: words.every(({ known }) => known) };
}

async function wrapper(call: Call): Promise<void> {
  const { valued, plain, own = 0 } = WRAPPERS[call.program] ?? {};
  const { operands } = operandsAfter(call, valued, plain);
  requireKnown(call, operands.slice(0, own));
  await launchAssigning(call, operands.slice(own));
}

async function launchAssigning(call: Call, words: Word[], cwd?: Word): Promise<boolean> {
  const start = words.findIndex(({ text }) => !/^[^=/$]+=/.test(text));
  for (const { text } of start < 0 ? words : words.slice(0, start)) call.assign(text.slice(0, text.indexOf("=")));
  if (start >= 0) await call.launch(words.slice(start), { cwd });
  return start >= 0;
}

async function env(call: Call): Promise<void> {
  const options = operandsAfter(call, "-u -C -S --unset --chdir --split-string", "-i -0 --ignore-environment --null");
  const operands = options.operands.filter(({ text }, index) => index > 0 || text !== "-");
  const split = options.values("-S --split-string");
  if (split.length > 0) {
    call.report("unknown", "env splits this text by rules of its own.");
    return call.script(joined([...split, ...operands]));
  }
  const launched = await launchAssigning(call, operands, options.values("-C --chdir").at(-1));
  if (!launched) call.report("run", "The environment may hold secrets.");
}

async function xargs(call: Call): Promise<void> {
  const options = operandsAfter(
    call,
    "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs",
    "-0 -r -t -x --null --no-run-if-empty --verbose",
  );
  await call.touch("read", options.values("-a --arg-file"));
  const marker = options.values("-I").at(-1)?.text;
  const command = options.operands.length > 0 ? options.operands : [word("echo")];
  if (marker === undefined) await call.launch([...command, { text: "the input of xargs", known: false }]);
  else await call.launch(command.map((arg) => (arg.text.includes(marker) ? { ...arg, known: false } : arg)));
}

async function scriptFile(call: Call, file: Word): Promise<void> {
  if (!requireKnown(call, [file])) return;
  if (/^\/(dev|proc)\//.test(file.text))
    return call.report("risky", "This runs commands from another program.", "none");
  await call.runs(call.args.indexOf(file) + 1);
  const text = await call.readText(file.text);
  if (text !== null) await call.projectScript(text, { origin: file.text, worst: "risky" });
}

async function shell(call: Call): Promise<void> {
  const options = operandsAfter(call, "-o", "-c -e -u -x -v -l -n -s --login --noprofile --norc --posix --version");
  const [first] = options.operands;
  if (options.flags.length === 1 && options.has("--version")) return;
  if (first?.text.startsWith("+")) return call.report("unknown", `The guard does not know the option ${first.text}.`);
  if (options.has("-c")) return call.script(first ?? word(""));
  if (first && first.text !== "-" && !options.has("-s")) return scriptFile(call, first);
  if (call.input !== null) return call.script(word(call.input));
  call.report("risky", `${call.program} runs whatever it is fed, which cannot be checked.`, "none");
}

const SET_OPTIONS = /^([-+][euxvo]+|pipefail|errexit|nounset|xtrace)$/;

export const launcherValidators: Validator[] = [
  { programs: Object.keys(WRAPPERS), check: wrapper },
  { programs: ["env", "cross-env"], check: env },
  { programs: ["xargs"], check: xargs },
  { programs: names("sh bash dash ash zsh ksh"), check: shell },
  { programs: ["eval"], check: (call) => call.script(joined(call.args)) },
  { programs: ["source", "."], check: (call) => scriptFile(call, call.args[0] ?? word("")) },
  {
    programs: ["command"],
    async check(call) {
      const options = operandsAfter(call, "", "-p -v -V");
      if (!options.has("-v -V")) await call.launch(options.operands);
    },
  },
  {
    programs: ["watch"],
    check: (call) => call.script(joined(operandsAfter(call, "-n --interval", "-d -t -g -c").operands)),
  },
  {
    programs: ["trap"],
    async check(call) {
      call.report("unknown", "A trap runs later, in a folder that is not known now.");
      await call.script(parseOptions(call.args, "", true).operands[0] ?? word(""));
    },
  },
  {
    programs: ["cd", "pushd"],
    async check(call) {
      const { operands, flags } = parseOptions(call.args);
      const [folder] = operands;
      if (folder && operands.length === 1 && flags.length === 0 && !/^[-+]/.test(folder.text)) await call.enter(folder);
      else call.report("unknown", "The guard cannot tell which folder this goes to.", "none");
    },
  },
  {
    programs: ["set"],
    check(call) {
      if (call.args.length === 0) call.report("run", "The environment may hold secrets.");
      else if (!call.args.every(({ text }) => SET_OPTIONS.test(text)))
        call.report("unknown", "This changes how the shell works.");
    },
  },
  {
    programs: ["read"],
    check(call) {
      for (const { text } of operandsAfter(call, "-d -n -p -t", "-r -s").operands) call.assign(text);
    },
  },
];
