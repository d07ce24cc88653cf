import { names, parseOptions, requireKnown, through } from "./options";
import type { Call, Validator, Word } from "./types";

interface Toolchain {
  /** Words that publish, wherever they stand among the tool's own arguments. */
  publishes?: RegExp;
  /** Arguments that install or sign in for the whole account. */
  beyond?: RegExp;
  /** The subcommand that starts another program in the project's environment. */
  launches?: string;
}

const TOOLCHAINS: Record<string, Toolchain> = {
  cargo: { publishes: /^(publish|yank|owner)$/, beyond: /^(install|uninstall|login|--config.*)$/ },
  go: { beyond: /^(install|-w|-(tool)?exec.*|.*@latest)$/ },
  pip: { beyond: /^(config|--user|--break-system-packages|-i|--(extra-)?index-url.*)$/ },
  uv: { publishes: /^publish$/, beyond: /^(tool|self|--system)$/, launches: "run" },
  poetry: { publishes: /^publish$/, beyond: /^(self|config)$/, launches: "run" },
  pdm: { publishes: /^publish$/, launches: "run" },
  hatch: { publishes: /^publish$/, launches: "run" },
  pipenv: { launches: "run" },
  twine: { publishes: /^upload$/ },
  gem: { publishes: /^(push|yank|owner)$/, beyond: /^(install|uninstall|signin|exec)$/ },
  bundle: { launches: "exec" },
  rake: { publishes: /^release$/, beyond: /^db:(drop|reset|purge)/ },
  rails: { beyond: /^(db:(drop|reset|purge)|runner$)/ },
  mvn: { publishes: /^(deploy(:.*)?|release:perform)$/ },
  mvnw: { publishes: /^(deploy(:.*)?|release:perform)$/ },
  gradle: { publishes: /(^|:)publish(?!\w*MavenLocal)/ },
  gradlew: { publishes: /(^|:)publish(?!\w*MavenLocal)/ },
  dotnet: { publishes: /^push$/, beyond: /^(-g|--global)$/ },
  composer: { beyond: /^(global|exec)$/ },
  mix: { publishes: /^hex\.publish$/, beyond: /^ecto\.(drop|reset)$/ },
  dart: { publishes: /^publish$/ },
  flutter: { publishes: /^publish$/ },
  deno: { publishes: /^publish$/, beyond: /^(eval|-g|--global|(https?|npm|jsr):.*)$/ },
  make: { beyond: /^(install|uninstall|deploy|publish|release|--eval.*|-E.*|-f-|-|SHELL=.*)$/ },
  just: { beyond: /^(deploy|publish|release|-c|--command)$/ },
  prisma: { beyond: /^(reset|--force-reset|--accept-data-loss)$/ },
};

function asksVersion(args: Word[]): boolean {
  return args.length === 1 && args[0]?.text === "--version";
}

async function toolchain(call: Call): Promise<void> {
  const { publishes, beyond, launches } = TOOLCHAINS[call.program] ?? {};
  const { operands } = parseOptions(call.args, "--with --python --project --directory --group --extra --package");
  const [subcommand] = operands;
  if (subcommand && !requireKnown(call, [subcommand])) return;
  if (subcommand && subcommand.text === launches) {
    const command = call.args.slice(through(call, operands[1]) - 1);
    call.report("run", `This runs a program through ${call.program}.`, through(call, operands[1]));
    return operands[1] && call.launch(command, { anyProgram: true });
  }
  const end = call.args.findIndex(({ text }) => text === "--");
  const own = (end < 0 ? call.args : call.args.slice(0, end)).map(({ text }) => text);
  // What follows `test` or `run` names tests and programs, unless the tool takes a list of goals.
  const takesGoals = /^(mvn|gradle|make|rake|just)/.test(call.program);
  const words =
    !takesGoals && /^(test|run|bench)$/.test(own[0] ?? "") ? own.filter((text) => /^-|[:@]/.test(text)) : own;
  if (words.some((text) => publishes?.test(text))) call.report("deny", "Agents may not publish packages.");
  else if (words.some((text) => beyond?.test(text)))
    call.report("risky", `This ${call.program} command reaches beyond the project.`);
  else await call.runs(/^(install|add|get)$/.test(subcommand?.text ?? "") ? "exact" : undefined);
}

/** For each interpreter: the options that carry code, and others that take a value. */
const INTERPRETERS: Record<string, { inline: string; valued: string }> = {
  node: {
    inline: "-e -p --eval --print",
    valued: "-r --require --import --loader --env-file --input-type -C --conditions",
  },
  tsx: { inline: "-e -p --eval --print", valued: "--tsconfig" },
  "ts-node": { inline: "-e -p --eval --print", valued: "-P --project" },
  python: { inline: "-c", valued: "-W -X" },
  ruby: { inline: "-e", valued: "-I -r" },
  perl: { inline: "-e -E -M -m", valued: "-I" },
  php: { inline: "-r -B -R -E", valued: "-d -S -t" },
};

async function interpreter(call: Call): Promise<void> {
  if (asksVersion(call.args) || (call.program === "node" && call.args.length === 1 && call.args[0]?.text === "-v"))
    return;
  const { inline = "", valued = "" } = INTERPRETERS[call.program] ?? {};
  const options = parseOptions(call.args, `${inline} ${valued}`, true);
  const [file, ...rest] = options.operands;
  if (!requireKnown(call, call.args.slice(0, call.args.length - rest.length))) return;
  if (options.has(inline) || call.args.some(({ text }) => /(^|=)data:/.test(text))) {
    return call.report("unknown", `Inline ${call.program} code cannot be checked.`);
  }
  if ((!file && !options.has("--test --run -S")) || /^(-$|\/(dev|proc)\/)/.test(file?.text ?? "")) {
    return call.report("unknown", `${call.program} runs whatever it is fed, which cannot be checked.`, "none");
  }
  if (call.program === "python" && options.has("-m")) return call.launch(options.operands, { anyProgram: true });
  await call.runs(file ? through(call, file) : "exact");
}

export const toolchainValidators: Validator[] = [
  { programs: Object.keys(TOOLCHAINS), check: toolchain },
  { programs: Object.keys(INTERPRETERS), check: interpreter },
  { programs: names("rimraf del-cli"), check: (call) => call.touch("remove", parseOptions(call.args).operands) },
];
