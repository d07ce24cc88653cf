import { posix } from "node:path";
import type { Finding, Level } from "./findings";
import { type Access, isWithin, type Places } from "./places";
import { MAX_PATTERN_CHARS, type Rule, spell } from "./rules";
import { expandWord, type Word } from "./shell/expand";
import { MAX_SCRIPT_CHARS, parseScript } from "./shell/parse";
import type { ShellCommand } from "./shell/syntax";
import type { Call, Validator } from "./validators/types";
import { judgeAssignment, judgeVariable } from "./variables";

export interface Knowledge {
  places: Places;
  validators(program: string): Validator[];
  /** Whether any stack brings the program. */
  isTool(program: string): boolean;
  /** The entry of the security profile that forbids a command, if one does. */
  forbidden(words: string[]): string | undefined;
}

const MAX_NESTING = 12;
const MAX_FOLDERS = 16;
/** Commands, arguments and paths in all. Far more than a person would read in a permission request. */
const MAX_STEPS = 20_000;
const SYSTEM_BIN = /^\/(usr\/(local\/)?|opt\/homebrew\/)?s?bin\/[^/]+$/;

class TooLarge extends Error {}

interface Frame {
  cwd: string;
  depth: number;
  input: string | null;
  /** Takes each folder that the shell may be in afterwards. */
  moved(folder: string): void;
}

/** Finds out what shell text would do, without running it. */
export async function inspectCommand(text: string, cwd: string, knowledge: Knowledge): Promise<Finding[]> {
  const inspection = new Inspection(knowledge, { steps: 0 });
  try {
    await inspection.script(text, { cwd, depth: 0, input: null, moved: () => {} });
  } catch (error) {
    if (!(error instanceof TooLarge)) throw error;
    inspection.findings.push({ level: "unknown", reason: "The command does too much to be checked in full." });
  }
  return inspection.findings;
}

class Inspection {
  readonly findings: Finding[] = [];
  /** Files whose text the command itself replaces, so that reading them now says nothing. */
  readonly #rewritten = new Set<string>();

  constructor(
    private readonly knowledge: Knowledge,
    private readonly budget: { steps: number },
  ) {}

  #spend(steps: number): void {
    this.budget.steps += steps;
    if (this.budget.steps > MAX_STEPS) throw new TooLarge();
  }

  #add(finding: Finding | null): void {
    if (finding) this.findings.push(finding);
  }

  #doubt(reason: string): void {
    this.#add({ level: "unknown", reason });
  }

  /** A `cd` may fail or sit in a subshell, so each command is judged in every folder that it could run in. */
  async script(text: string, frame: Frame): Promise<void> {
    this.#spend(Math.ceil(text.length / 100));
    const script = await parseScript(text);
    for (const doubt of script.doubts) this.#doubt(doubt);
    for (const name of script.variables) this.#add(judgeVariable(name));
    if (script.evaluates) {
      const hidesCommand = /\[[^\]]{0,200}(\$\(|`)/.test(text);
      this.#add({
        level: hidesCommand ? "unknown" : "run",
        reason: "The shell evaluates a variable's value as code here.",
      });
    }
    const anywhere = new Set([frame.cwd]);
    const afterSuccess = new Map<ShellCommand, string[]>();
    for (const command of script.commands) {
      const folders = (command.after && afterSuccess.get(command.after)) ?? [...anywhere];
      const entered = new Set<string>();
      for (const cwd of folders) {
        await this.#command(command, { cwd, depth: frame.depth, input: command.input, moved: (to) => entered.add(to) });
      }
      if (entered.size > 0 && command.repeats) this.#doubt("The folder changes inside a loop or function.");
      const moves = entered.size > 0 && command.words[0]?.source === "cd";
      afterSuccess.set(command, moves ? [...entered] : [...new Set([...folders, ...entered])]);
      for (const folder of entered) {
        anywhere.add(folder);
        frame.moved(folder);
      }
      if (anywhere.size > MAX_FOLDERS) throw new TooLarge();
    }
  }

  async #command(command: ShellCommand, frame: Frame): Promise<void> {
    const { places } = this.knowledge;
    const around = { cwd: frame.cwd, home: places.home, list: (folder: string) => places.list(folder) };
    for (const name of command.assigns) this.#add(judgeAssignment(name));
    for (const { access, target } of command.redirects)
      await this.#touch(access, await expandWord(target, around), frame.cwd);
    const words: Word[] = [];
    for (const word of command.words) {
      const expanded = await expandWord(word, around);
      this.#spend(expanded.length);
      words.push(...expanded);
    }
    await this.#launch(words, frame, false);
  }

  async #touch(access: Access, paths: Word[], cwd: string, keepsText = false): Promise<void> {
    this.#spend(paths.length);
    for (const path of paths) {
      if (access === "write" && !keepsText) this.#rewritten.add(posix.resolve(cwd, path.text));
      if (path.known) this.#add(await this.knowledge.places.judge(access, path.text, cwd));
      else if (access !== "use") {
        const level = access === "read" || access === "tree" ? "peek" : "unknown";
        this.#add({ level, reason: `Which file ${path.text} names is only known when it runs.` });
      }
    }
  }

  async #launch(words: Word[], frame: Frame, anyProgram: boolean): Promise<void> {
    const [name] = words;
    if (!name) return;
    this.#spend(1);
    if (frame.depth > MAX_NESTING) return this.#doubt("The command is nested too deeply to check.");
    if (!name.known || name.glob) return this.#doubt(`What ${name.text} will run is only known when it runs.`);
    const file = posix.basename(name.text);
    const program = file.toLowerCase().replace(/^(python|pip|ruby|perl|php|lua|mkfs)[\d.].*$|\.exe$/, "$1");
    const forbidden = this.knowledge.forbidden([file, ...words.slice(1).map(({ text }) => text)]);
    if (forbidden) this.#add({ level: "deny", reason: `The security profile forbids ${forbidden}.` });

    const call = this.#call(program, words, frame);
    const validators = this.knowledge.validators(program);
    if (name.text.includes("/") && !SYSTEM_BIN.test(name.text)) await this.#programFile(call, name);
    else if (validators.length === 0 && (anyProgram || this.knowledge.isTool(program))) await call.runs();
    else if (validators.length === 0) {
      call.report("unknown", `The guard does not know what ${name.text} does.`, subcommandScope(call.args, 2));
      await call.touch("use", pathLike(call.args));
    }
    for (const validator of validators) await validator.check(call);
  }

  /** A program named by its path is whatever that file holds, whichever name it bears. */
  async #programFile(call: Call, name: Word): Promise<void> {
    const path = posix.resolve(call.cwd, name.text);
    if (!isWithin(call.root, path)) return call.report("unknown", `${name.text} is a program outside the workspace.`);
    await call.runs();
    const text = await call.readText(path);
    if (text && /^#!.*\b(ba|da|z)?sh\b/.test(text))
      await call.projectScript(text, { origin: name.text, worst: "risky" });
  }

  async #locate(folder: Word, cwd: string): Promise<string | null> {
    const real = folder.known ? await this.knowledge.places.locate(folder.text, cwd) : null;
    if (real === null) this.#doubt(`Which folder ${folder.text} names is only known when it runs.`);
    else await this.#touch("read", [folder], cwd);
    return real;
  }

  #call(program: string, words: Word[], frame: Frame): Call {
    const { places } = this.knowledge;
    const { cwd } = frame;
    const deeper = { ...frame, depth: frame.depth + 1 };
    const args = words.slice(1);
    const call: Call = {
      program,
      args,
      cwd,
      root: places.root,
      input: frame.input,
      report: (level, reason, scope = "exact") =>
        this.#add({ level, reason, program, ...rulesFor(words, level, scope) }),
      touch: (access, paths) => this.#touch(access, paths, cwd, program === "chmod"),
      runs: async (scope = subcommandScope(args)) => {
        const shown = scope === "exact" ? words : words.slice(0, scope + 1);
        call.report("run", `This runs ${spell(shown.map(({ text }) => text))}.`, scope);
        const here = isWithin(places.root, cwd) ? [] : [{ text: cwd, known: true }];
        await call.touch("use", [...here, ...pathLike(args)]);
      },
      assign: (name) => this.#add(judgeAssignment(name)),
      launch: async (launched, options = {}) => {
        const folder = options.cwd ? await this.#locate(options.cwd, cwd) : null;
        await this.#launch(launched, { ...deeper, cwd: folder ?? cwd }, options.anyProgram ?? false);
      },
      script: async (text) => {
        if (text.known && frame.depth < MAX_NESTING) await this.script(text.text, deeper);
        else this.#doubt(`What ${program} will run is only known when it runs.`);
      },
      projectScript: async (text, { origin, worst, cwd: folder = cwd }) => {
        if (frame.depth >= MAX_NESTING) return;
        const inner = new Inspection(this.knowledge, this.budget);
        await inner.script(text, { cwd: folder, depth: frame.depth + 3, input: null, moved: () => {} });
        for (const { level, reason } of inner.findings) {
          if (level === "deny" || level === "risky")
            call.report(level === "deny" ? worst : level, `In ${origin}: ${reason}`);
        }
      },
      inFolder: async (folder) => {
        const real = await this.#locate(folder, cwd);
        return real === null ? null : this.#call(program, words, { ...frame, cwd: real });
      },
      enter: async (folder) => {
        const real = await this.#locate(folder, cwd);
        if (real === null) return;
        // `cd` takes `..` before links, unless it is told otherwise.
        const logical = posix.resolve(cwd, folder.text);
        if (logical !== real) await this.#touch("read", [{ text: logical, known: true }], cwd);
        for (const path of new Set([real, logical])) frame.moved(path);
      },
      readText: (path) => {
        const file = posix.resolve(cwd, path);
        if (this.#rewritten.has(file))
          this.#doubt(`${posix.basename(file)} is written and then run by the same command.`);
        return places.text(file, MAX_SCRIPT_CHARS);
      },
      list: async (folder) => (await places.list(posix.resolve(cwd, folder))) ?? [],
      secretsUnder: (folder, scope) => places.secretsUnder(posix.resolve(cwd, folder), scope),
    };
    return call;
  }
}

/** Up to `most` leading arguments that are no options are taken for subcommands or a script, and narrow the rule. */
function subcommandScope(args: Word[], most = 1): number {
  const leading = args.slice(0, most);
  const end = leading.findIndex(({ known, text }) => !known || text.startsWith("-"));
  return (end < 0 ? leading.length : end) || args.length;
}

/** The arguments, and the values in `--option=value`, that could name a file worth a look. */
function pathLike(args: Word[]): Word[] {
  return args
    .map((arg) => ({ ...arg, text: arg.text.replace(/^(-{0,2}[\w.-]+=@?|-\w(?=[/.])|@)/, "") }))
    .filter(({ text }) => /[/.]/.test(text) && !/^\w+:\/\/|\n/.test(text) && text.length < 255);
}

function rulesFor(words: Word[], level: Level, scope: number | "exact" | "none"): Pick<Finding, "subject" | "offer"> {
  if (scope === "none") return {};
  const rule = (part: Word[], tail = ""): Rule => ({
    type: "command",
    pattern: spell(part.map(({ text }) => text)) + tail,
  });
  const open = scope !== "exact" && level !== "risky" && scope > 0;
  const fixed = open ? words.slice(0, scope + 1) : words;
  if (fixed.some(({ known }) => !known)) return level === "risky" ? {} : { subject: rule(words) };
  const offer = rule(fixed, open ? " *" : "");
  return { subject: rule(words), offer: offer.pattern.length <= MAX_PATTERN_CHARS ? offer : undefined };
}
