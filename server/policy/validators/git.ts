import type { Scope } from "../secret-files";
import { names, type Options, parseOptions, requireKnown, through, word } from "./options";
import { touchSecretsInReach } from "./searches";
import type { Call, Validator, Word } from "./types";

const READS = new Set(
  names(`status diff log show blame annotate shortlog describe grep ls-files ls-tree cat-file rev-parse rev-list show-ref
    for-each-ref merge-base name-rev diff-tree diff-index diff-files check-ignore count-objects cherry range-diff version`),
);
const WORKS = new Set(
  names(`add commit mv rm switch checkout restore reset merge rebase cherry-pick revert stash branch tag init apply am
    fetch pull worktree notes format-patch clean`),
);
/** Subcommands that only list, when their first operand is one of these. */
const LISTINGS: Record<string, (string | undefined)[]> = {
  stash: ["list", "show"],
  remote: [undefined, "get-url"],
  worktree: ["list"],
  reflog: [undefined, "show", "HEAD"],
  submodule: [undefined, "status"],
  config: ["get", "list"],
};
const LIST_OPTIONS =
  /^(-[alrvn\d]|--(list|all|remotes|verbose|show-current|contains|merged|no-merged|points-at|sort|format|color|no-color))$/;
const STARTS_PROGRAMS =
  "--ext-diff --open-files-in-pager --upload-pack --receive-pack --exec --unsafe-paths --template";
const NAMES_ONLY = "--stat --numstat --shortstat --name-only --name-status --quiet";
const HARMLESS_SETTING =
  /^(user\.(name|email)|color\.\w+|core\.quotepath|init\.defaultbranch|advice\.\w+|commit\.gpgsign)=|^core\.pager=(cat)?$/i;

function onlyLists(command: string, { flags, operands, has }: Options): boolean {
  if (READS.has(command) || LISTINGS[command]?.includes(operands[0]?.text)) return true;
  if (command === "config")
    return (
      has("--get --get-all --get-regexp --list -l") ||
      (flags.length === 0 && operands.length === 1 && operands[0]?.text.includes(".") === true)
    );
  if (command !== "branch" && command !== "tag") return false;
  const filtered = has("-l --list --contains --merged --no-merged --points-at");
  return flags.every(({ name }) => LIST_OPTIONS.test(name)) && (operands.length === 0 || filtered);
}

function discardsWork(command: string, { operands, has }: Options, args: Word[]): boolean {
  const first = operands[0]?.text ?? "";
  switch (command) {
    case "reset":
      return has("--hard --merge");
    case "clean":
      return !has("-n --dry-run");
    case "checkout":
      return (
        has("-f -B --force") ||
        args.some(({ text }) => text === "--") ||
        (!has("-b") && (operands.length > 1 || /^[.:]|\*|\/$|\.[a-z]+$/.test(first)))
      );
    case "switch":
      return has("-f -C --force --discard-changes --force-create");
    case "restore":
      return !has("-S --staged") || has("-W --worktree");
    case "branch":
      return has("-D -M -f --force");
    case "rm":
      return has("-f --force") && !has("--cached");
    case "stash":
      return first === "drop" || first === "clear";
    case "worktree":
      return first === "remove" && has("-f --force");
    default:
      return names("filter-branch filter-repo update-ref reflog gc prune").includes(command);
  }
}

function push(call: Call, { operands, has }: Options): void {
  if (has("-f --force --mirror") || operands.some(({ text }) => text.startsWith("+"))) {
    call.report("deny", "A forced push can erase other people's commits.");
  } else if (has("-d --delete --prune --force-with-lease") || operands.some(({ text }) => text.startsWith(":"))) {
    call.report("risky", "This rewrites or deletes a branch on the remote.");
  } else if (requireKnown(call)) {
    call.report("unknown", "This sends commits to a remote.");
  }
}

/** The files whose changes a listing command can print, or null if it prints no patch. */
function patchedBy(command: string, { operands, has }: Options, here: string[]): Scope | null {
  const byDefault = names("diff show range-diff").includes(command) && !has(NAMES_ONLY);
  if (!byDefault && !has("-p -u --patch -U --unified")) return null;
  if (command === "show" && operands.length > 0 && operands.every(({ text }) => /^[^:]+:./.test(text))) return null;
  const isUncommitted = ({ text }: Word): boolean => text === "HEAD" || isIn(here, text);
  return command === "diff" && operands.every(isUncommitted) ? "changed" : "tracked";
}

function isIn(entries: string[], path: string): boolean {
  return !/[*?[]/.test(path) && entries.includes(path.split("/")[0] ?? "");
}

async function touchSecrets(call: Call, folders: Word[], scope: Scope): Promise<void> {
  for (const { text } of folders) {
    const secrets = await call.secretsUnder(text, scope);
    await call.touch(
      "read",
      secrets.map((path) => word(`${text}/${path}`)),
    );
  }
}

/** Where a command with these operands looks. Revisions and patterns can name any file of the repository. */
async function reachedBy(call: Call, paths: Word[]): Promise<Word[]> {
  const here = await call.list(".");
  const named = paths.length > 0 && paths.every(({ text }) => isIn(here, text));
  return named ? paths : [word(paths.length > 0 ? call.root : ".")];
}

async function check(outer: Call): Promise<void> {
  const global = parseOptions(outer.args, "-C -c --git-dir --work-tree --namespace --config-env", true);
  let call: Call | null = outer;
  for (const folder of global.values("-C")) call = (await call?.inFolder(folder)) ?? null;
  call ??= outer;
  for (const { name, value } of global.flags) {
    const harmless =
      name === "-c"
        ? value?.known && HARMLESS_SETTING.test(value.text)
        : /^(-[CPv]|--(no-pager|no-optional-locks|version))$/.test(name);
    if (!harmless) call.report("risky", `With ${name}, git can be made to run any program.`);
  }
  const [subcommand, ...args] = global.operands;
  if (!subcommand || !requireKnown(call, [subcommand])) return;
  const command = subcommand.text;
  const scope = through(call, subcommand);
  const takesMessage = names("commit tag merge stash notes").includes(command);
  const options = parseOptions(
    args,
    takesMessage
      ? "-m -F --message --file"
      : command === "grep"
        ? "-e -f -A -B -C -m"
        : command === "clean"
          ? "-e --exclude"
          : "",
  );

  if (
    options.has(STARTS_PROGRAMS) ||
    (command === "grep" && options.has("-O")) ||
    (command === "rebase" && options.has("-x"))
  ) {
    call.report("risky", `With these options, git ${command} runs another program.`);
  }
  if (command === "push") return push(call, options);
  const messages = options.values("-m --message").flatMap(({ known, text }) => (known ? [] : text));
  requireKnown(
    call,
    args.filter(({ text }) => !messages.some((message) => text.endsWith(message))),
  );
  await call.touch("read", options.values("-F -f --file --contents"));

  if (onlyLists(command, options)) {
    if (options.flags.some(({ name }) => name.length > 4 && "--output".startsWith(name))) {
      call.report("unknown", "This writes git's output to a file.");
    }
    // `revision:path` names a file too.
    const paths = options.operands.slice(command === "grep" && !options.has("-e") ? 1 : 0);
    await call.touch("read", [
      word("."),
      ...paths.map((path) => ({ ...path, text: path.text.replace(/^[^:]*:\/?/, "") })),
    ]);
    if (command === "grep") await touchSecretsInReach(call, options, await reachedBy(call, paths));
    const patched = patchedBy(command, options, await call.list("."));
    const dashes = args.findIndex(({ text }) => text === "--");
    if (patched) await touchSecrets(call, await reachedBy(call, dashes < 0 ? paths : args.slice(dashes + 1)), patched);
  } else if (discardsWork(command, options, args)) {
    call.report("risky", `This git ${command} can discard work that was never committed or pushed.`);
  } else if (command === "config") {
    call.report("risky", "Git's settings can make it run any program.");
  } else if (WORKS.has(command) && !options.operands.some(({ text }) => /::|:\/\/|@[^@]*:/.test(text))) {
    call.report("run", `This runs git ${command}, which changes the repository.`, scope);
    await call.touch("use", [word("."), ...options.operands]);
  } else {
    call.report("unknown", `The effect of git ${command} may reach beyond the workspace.`);
  }
}

export const gitValidator: Validator = { programs: ["git"], check };
