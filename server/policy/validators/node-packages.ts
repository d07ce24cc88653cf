import { posix } from "node:path";
import { z } from "zod";
import { spell } from "../rules";
import { names, type Options, parseOptions, requireKnown, through, word } from "./options";
import type { Call, Validator, Word } from "./types";

const FOLDER_OPTIONS = "-C --dir --prefix --cwd";
const VALUED = `${FOLDER_OPTIONS} -F --filter --workspace --registry --tag --access --otp --loglevel --reporter --userconfig`;
const REGISTRY_CHANGES = names(
  "publish unpublish deprecate undeprecate dist-tag dist-tags owner author access token team org",
);
const ACCOUNT = names(
  "login logout adduser add-user config c set get profile link ln global self-update env setup explore edit",
);
const RUN = names("run run-script rum urn");
const INSTALL = names("install i ci add");
const ROUTINE = [
  ...INSTALL,
  ...names(`test t start stop restart remove rm uninstall un update up upgrade dedupe prune rebuild audit outdated ls list ll
    why explain view info show pack version pkg root bin fund licenses build`),
];
/** Words that only say where the real subcommand runs. */
const PREFIXES = names("recursive multi m workspaces foreach npm");

const manifestSchema = z.object({ scripts: z.record(z.string(), z.string()).catch({}) });

async function scriptsOf(call: Call): Promise<{ folder: string; scripts: Map<string, string> }> {
  for (let folder = call.cwd; ; folder = posix.dirname(folder)) {
    const text = await call.readText(`${folder}/package.json`);
    if (text === null && folder.length > call.root.length) continue;
    try {
      return { folder, scripts: new Map(Object.entries(manifestSchema.parse(JSON.parse(text ?? "{}")).scripts)) };
    } catch {
      // The package manager will refuse this file too, so no script of it runs.
      return { folder, scripts: new Map() };
    }
  }
}

/** Judges the scripts that a name sets off. Returns whether the package has one of that name. */
async function checkScripts(call: Call, name: string, args: Word[]): Promise<boolean> {
  const { folder, scripts } = await scriptsOf(call);
  for (const hook of [`pre${name}`, name, `post${name}`]) {
    const text = scripts.get(hook);
    const tail = hook === name ? spell(args.map((arg) => arg.text).filter((arg) => arg !== "--")) : "";
    if (text)
      await call.projectScript(`${text} ${tail}`, { origin: `the script "${hook}"`, worst: "deny", cwd: folder });
  }
  return scripts.has(name);
}

/** `npx` and its kin run an installed program, or else download one. */
async function execute(call: Call, args: Word[], downloads: boolean): Promise<void> {
  const options = parseOptions(args, "-p -c --package --call", true);
  for (const text of options.values("-c --call")) await call.script(text);
  const [name, ...rest] = options.operands;
  if (!name) return call.report("unknown", `This starts a shell through ${call.program}.`);
  const plain = options.flags.every((flag) => /^(-y|--(yes|no|no-install|offline|quiet|silent))$/.test(flag.name));
  const installed = (
    await Promise.all([call.cwd, call.root].map((folder) => call.list(`${folder}/node_modules/.bin`)))
  ).flat();
  const program = name.text.replace(/(?<=.)@[\w.^~-]+$/, "");
  if (!plain || program !== name.text || program.includes("/")) {
    call.report("unknown", `${call.program} may download and run ${name.text}.`);
  }
  call.report("run", `This runs ${program} through ${call.program}.`, through(call, name));
  const anyProgram = !downloads || installed.includes(program);
  await call.launch([{ ...name, text: program }, ...rest.filter((arg, index) => index > 0 || arg.text !== "--")], {
    anyProgram,
  });
}

function subcommandOf(call: Call): { options: Options; rest: Word[] } {
  const valued = call.program === "npm" ? `${VALUED} -w` : VALUED;
  let rest = parseOptions(call.args, valued, true).operands;
  while (PREFIXES.includes(rest[0]?.text ?? "") || rest[0]?.text === "workspace") {
    rest = parseOptions(rest.slice(rest[0]?.text === "workspace" ? 2 : 1), valued, true).operands;
  }
  const end = call.args.findIndex(({ text }) => text === "--");
  return { options: parseOptions(end < 0 ? call.args : call.args.slice(0, end), valued), rest };
}

async function manager(outer: Call): Promise<void> {
  const { options, rest } = subcommandOf(outer);
  const folder = options.values(FOLDER_OPTIONS).at(-1);
  const call = (folder && (await outer.inFolder(folder))) || outer;
  const [subcommand = word(call.program === "yarn" ? "install" : ""), ...args] = rest;
  const command = subcommand.text;
  if (command === "" && options.has("-v -h --version --help")) return;
  if (!requireKnown(call, call.args.slice(0, through(call, subcommand)))) return;

  // npm takes any unambiguous start of a subcommand.
  const isShortened = call.program === "npm" && /^(pu|unp|dep)/.test(command);
  const changesRegistry = REGISTRY_CHANGES.some((full) => (isShortened ? full.startsWith(command) : full === command));
  // What looks like the subcommand may be the value of an option that we do not know.
  const isUnsure = call.args[0]?.text.startsWith("-") && !RUN.includes(command);
  if (changesRegistry || (isUnsure && options.operands.some(({ text }) => text === "publish"))) {
    return call.report("deny", "Agents may not publish packages or change them in a registry.");
  }
  if (options.has("-g --global --location --registry --userconfig --script-shell") || ACCOUNT.includes(command)) {
    return call.report("risky", `This ${call.program} command reaches beyond the project.`);
  }
  if (["exec", "x", "dlx"].includes(command)) return execute(call, args, command !== "exec" || call.program === "npm");
  if (call.program === "bun" && options.has("-e -p --eval --print"))
    return call.report("unknown", "Inline code cannot be checked.");

  const script = RUN.includes(command) ? parseOptions(args, VALUED, true).operands[0] : subcommand;
  if (script && !requireKnown(call, [script])) return;
  const isScript =
    script !== undefined &&
    (await checkScripts(call, command === "t" ? "test" : script.text, rest.slice(rest.indexOf(script) + 1)));
  if (script && /^(publish|release|deploy)\b/.test(script.text)) {
    call.report("risky", `By its name, the script "${script.text}" ships something.`);
  }
  if (INSTALL.includes(command)) {
    if (command !== "install") await checkScripts(call, "install", []);
    await checkScripts(call, "prepare", []);
  }
  if (isScript || RUN.includes(command) || ROUTINE.includes(command)) {
    // A rule for installing what the project lists must not cover adding any package at all.
    await call.runs(INSTALL.includes(command) ? "exact" : through(call, script));
  } else if (call.program === "npm" || ["create", "init"].includes(command)) {
    call.report("unknown", `The guard does not know what ${call.program} ${command} does.`);
  } else {
    // The others also start a script of another package, or an installed program, by its bare name.
    await execute(call, rest, false);
  }
}

export const nodePackageValidators: Validator[] = [
  { programs: names("npm pnpm yarn bun"), check: manager },
  { programs: names("npx pnpx bunx"), check: (call) => execute(call, call.args, true) },
  { programs: ["corepack"], check: (call) => call.launch(call.args) },
  {
    programs: names("lerna changeset vsce ovsx jsr nx"),
    async check(call) {
      if (call.args.some(({ text }) => text === "publish")) call.report("deny", "Agents may not publish packages.");
      else await call.runs();
    },
  },
  {
    programs: names("semantic-release release-it np"),
    check: (call) => call.report("deny", "Agents may not publish packages."),
  },
];
