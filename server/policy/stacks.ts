import type { Runner } from "@/server/runner/types";

export interface StackDetector {
  name: string;
  /** File names, or endings such as `*.csproj`, any of which shows the stack. */
  files: string[];
  /** A regular expression that such a file must also match. */
  contains?: string;
  commands: string[];
  conventions: string;
}

/** Evidence is sought at the top, in its folders, and in the packages of a monorepo. */
const MONOREPO_FOLDERS = new Set(["apps", "packages", "crates", "services", "libs"]);
const SKIPPED = /^(\.|(node_modules|vendor|target|dist|build|out|venv|third_party|examples?|fixtures|tests?)$)/;
const MAX_FOLDERS = 100;
const MAX_EVIDENCE = 5;
const MAX_EVIDENCE_BYTES = 256 * 1024;

async function candidateFiles(runner: Runner): Promise<{ name: string; path: string }[]> {
  const files: { name: string; path: string }[] = [];
  const folders = [""];
  for (const folder of folders) {
    const entries = await runner.files.list(folder).catch(() => []);
    for (const { name, kind, symlink } of entries.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = folder ? `${folder}/${name}` : name;
      const descends = folder === "" || MONOREPO_FOLDERS.has(folder);
      if (kind === "file") files.push({ name, path });
      else if (descends && !symlink && !SKIPPED.test(name) && folders.length < MAX_FOLDERS) folders.push(path);
    }
  }
  return files;
}

/** The detectors that match, in their own order, each with the files that show it. */
export async function detectStacks(
  runner: Runner,
  detectors: StackDetector[],
): Promise<(StackDetector & { evidence: string[] })[]> {
  const files = await candidateFiles(runner);
  const texts = new Map<string, string>();
  const textOf = async (path: string): Promise<string> => {
    if (!texts.has(path)) {
      const bytes = await runner.files.read(path, { offset: 0, length: MAX_EVIDENCE_BYTES }).catch(() => undefined);
      texts.set(path, new TextDecoder().decode(bytes));
    }
    return texts.get(path) ?? "";
  };
  const found = [];
  for (const detector of detectors) {
    const evidence: string[] = [];
    for (const { name, path } of files) {
      if (!detector.files.some((file) => (file.startsWith("*") ? name.endsWith(file.slice(1)) : name === file)))
        continue;
      if (!detector.contains || new RegExp(detector.contains).test(await textOf(path))) evidence.push(path);
      if (evidence.length === MAX_EVIDENCE) break;
    }
    if (evidence.length > 0) found.push({ ...detector, evidence });
  }
  return found;
}
