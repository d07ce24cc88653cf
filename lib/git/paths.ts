import { ancestorsOf } from "@/lib/files";

/** The folders above a path, outermost first, each ending in a slash. The root is not among them. */
export function foldersAbove(path: string): string[] {
  return ancestorsOf(path).map((folder) => `${folder}/`);
}

/** Whether `entries` holds the path, or a folder above it. Folders end in a slash, and the root is `""`. */
export function covers(entries: ReadonlySet<string>, path: string): boolean {
  return entries.has(path) || entries.has("") || foldersAbove(path).some((folder) => entries.has(folder));
}

/** The fields of git's `-z` output. */
export function splitFields(output: { toString(): string }): string[] {
  return output.toString().split("\0").slice(0, -1);
}

export function joinFields(fields: string[]): string {
  return fields.map((field) => `${field}\0`).join("");
}

const NAMED_PATHS = 5;

/** A few paths for a message. */
export function listPaths(paths: string[]): string {
  const more = paths.length - NAMED_PATHS;
  return paths.slice(0, NAMED_PATHS).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
