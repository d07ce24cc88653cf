import { createHash } from "node:crypto";

export const FILE_MODE = "100644";
export const EXECUTABLE_MODE = "100755";
export const SYMLINK_MODE = "120000";

/** What a path held at some time: a git mode and blob id, or null for no file. */
export type Version = { mode: string; id: string } | null;

export interface Span {
  before: Version;
  after: Version;
}

export function sameVersion(a: Version, b: Version): boolean {
  return a?.id === b?.id && a?.mode === b?.mode;
}

export function blobId(bytes: Uint8Array): string {
  return createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}

export function blobIdsOf(spans: Span[]): string[] {
  return spans.flatMap(({ before, after }) => [before, after]).flatMap((version) => version?.id ?? []);
}

export function changeOf({ before, after }: Span): "create" | "modify" | "delete" {
  return before === null ? "create" : after === null ? "delete" : "modify";
}

/** From the start of the first span to the end of the last. */
export function overall(spans: Span[]): Span {
  return { before: spans[0]?.before ?? null, after: spans.at(-1)?.after ?? null };
}
