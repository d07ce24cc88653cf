import { posix } from "node:path";
import picomatch from "picomatch";
import type { Options } from "./options";
import type { Call, Word } from "./types";

/** Which files under a folder a program would print from. */
interface Reach {
  /** Globs. With none, every file. */
  only: string[];
  except: string[];
}

/** Null if the program stays out of folders, skips hidden and ignored files, or prints only names. */
function reachOf(program: string, { has, values }: Options): Reach | null {
  const texts = (names: string): string[] => values(names).map(({ text }) => text);
  if (program === "diff") return has("-q --brief") ? null : { only: [], except: texts("-x --exclude") };
  if (has("-l -c -q --files --files-with-matches --count --quiet")) return null;
  if (program !== "rg") {
    const descends = has("-r -R --recursive --dereference-recursive") || texts("-d --directories").includes("recurse");
    return descends ? { only: texts("--include"), except: texts("--exclude --exclude-dir") } : null;
  }
  const globs = texts("-g --glob --iglob");
  const only = globs.filter((glob) => !glob.startsWith("!"));
  // A file that matches a glob is searched although it is hidden or ignored.
  if (only.length === 0 && !has("-u -. --unrestricted --hidden --no-ignore --no-ignore-vcs")) return null;
  return { only, except: globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)) };
}

/** Judges the secret files that a search through `folders` would print from as if the command had named them. */
export async function touchSecretsInReach(call: Call, options: Options, folders: Word[]): Promise<void> {
  const reach = reachOf(call.program, options);
  if (!reach) return;
  const matcher = (globs: string[]): picomatch.Matcher => picomatch(globs.filter(Boolean), { dot: true, nocase: true });
  const [only, except] = [matcher(reach.only), matcher(reach.except)];
  for (const folder of folders.filter(({ known }) => known)) {
    const reached = (await call.secretsUnder(folder.text)).filter(
      (path) =>
        (reach.only.length === 0 || only(path) || only(posix.basename(path))) &&
        ![path, ...path.split("/")].some((name) => except(name)),
    );
    await call.touch(
      "read",
      reached.map((path) => ({ text: `${folder.text}/${path}`, known: true })),
    );
  }
}
