import { posix } from "node:path";
import picomatch from "picomatch";
import type { Scope } from "../secret-files";
import { type Options, word } from "./options";
import type { Call, Word } from "./types";

/** With more secret files in reach, none is read to see whether the search would match in it. */
const MAX_FILES_TRIED = 200;
/** With no other options, a search prints only from files that hold a match of its pattern. */
const PLAIN_OPTION =
  /^(-[\dABCEFHIMNSTeghimnorstuwx.]|--(regexp|hidden|no-ignore|i?glob|type|include|exclude(-dir)?|recursive|line-number|ignore-case|smart-case|fixed-strings|(no-)?heading|color|(after-|before-)?context|max-count))$/;

/** Which files under a folder a program would print from. */
interface Reach {
  scope: Scope;
  skipsHidden?: boolean;
  /** Globs. With none, every file. */
  only: string[];
  except: string[];
}

/** Null if the program stays out of folders, or prints only names. */
function reachOf(program: string, { has, values }: Options): Reach | null {
  const texts = (names: string): string[] => values(names).map(({ text }) => text);
  if (program === "diff") return has("-q --brief") ? null : { scope: "all", only: [], except: texts("-x --exclude") };
  if (has("-l -c -q --files --files-with-matches --count --quiet")) return null;
  if (program === "git") return { scope: has("--no-index --untracked") ? "all" : "tracked", only: [], except: [] };
  if (program !== "rg") {
    const descends = has("-r -R --recursive --dereference-recursive") || texts("-d --directories").includes("recurse");
    return descends ? { scope: "all", only: texts("--include"), except: texts("--exclude --exclude-dir") } : null;
  }
  const globs = texts("-g --glob --iglob");
  const only = globs.filter((glob) => !glob.startsWith("!"));
  // A file that matches a glob is searched although it is hidden or ignored, and one of a named type although hidden.
  const unrestricted = only.length > 0 || has("-u --unrestricted --no-ignore-vcs --no-ignore-dot --no-ignore-parent");
  return {
    scope: unrestricted ? "all" : "unignored",
    skipsHidden: !unrestricted && !has("-. --hidden -t --type"),
    only,
    except: globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)),
  };
}

/**
 * Texts in lower case, one of which every match holds, whatever the dialect of the pattern: the letters that each
 * alternative starts with. The empty text stands for anything.
 */
function needlesOf({ program }: Call, { flags, operands, values, has }: Options): string[] {
  const patterns = has("-e --regexp") ? values("-e --regexp") : operands.slice(0, 1);
  const plain = flags.every(({ name }) => PLAIN_OPTION.test(name)) && !(program === "rg" && has("-E"));
  if (program === "diff" || !plain || !patterns.every(({ known }) => known)) return [""];
  return patterns
    .flatMap(({ text }) => text.split(/\\?\||\n/))
    .map((alternative) => {
      const [, start = "", rest] = /^(?:\^|\\b)?([\w -]*)(.?)/.exec(alternative) ?? [];
      // What follows may make the last letter optional.
      return (rest ? start.slice(0, -1) : start).toLowerCase();
    });
}

async function holding(call: Call, paths: string[], needles: string[]): Promise<string[]> {
  if (needles.includes("") || paths.length > MAX_FILES_TRIED) return paths;
  const texts = await Promise.all(paths.map(async (path) => (await call.readText(path))?.toLowerCase()));
  // NUL bytes may be UTF-16, which ripgrep decodes.
  return paths.filter((_, at) => ["\0", ...needles].some((needle) => texts[at]?.includes(needle) ?? true));
}

/** Judges the secret files that a search through `folders` could print from as if the command had named them. */
export async function touchSecretsInReach(call: Call, options: Options, folders: Word[]): Promise<void> {
  const reach = reachOf(call.program, options);
  if (!reach) return;
  const matcher = (globs: string[]): picomatch.Matcher => picomatch(globs.filter(Boolean), { dot: true, nocase: true });
  const [only, except] = [matcher(reach.only), matcher(reach.except)];
  for (const folder of folders.filter(({ known }) => known)) {
    const reached = (await call.secretsUnder(folder.text, reach.scope))
      .filter((path) => !(reach.skipsHidden && /(^|\/)\./.test(path)))
      .filter((path) => ![path, ...path.split("/")].some((name) => except(name)))
      .filter(
        (path) =>
          reach.only.length === 0 ||
          [path, posix.basename(path), posix.join(folder.text, path)].some((name) => only(name)),
      )
      .map((path) => `${folder.text}/${path}`);
    await call.touch("read", (await holding(call, reached, needlesOf(call, options))).map(word));
  }
}
