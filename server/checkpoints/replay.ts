import { Blobs } from "./blobs";
import type { ShadowGit } from "./shadow-git";
import { mergeBytes } from "./text";
import { type Span, SYMLINK_MODE, sameVersion, type Version } from "./versions";

export interface Replayed {
  /** Stored in the shadow directory. Where the change overlapped later ones, the change won. */
  version: Version;
  clean: boolean;
}

/** Takes spans, given oldest first, back out of a file's present version. */
export async function takeBack(git: ShadowGit, present: Version, spans: Span[]): Promise<Replayed> {
  let result: Replayed = { version: present, clean: true };
  for (const span of spans.toReversed()) {
    const { version, clean } = await reverse(git, result.version, span);
    result = { version, clean: clean && result.clean };
  }
  return result;
}

async function reverse(git: ShadowGit, present: Version, { before, after }: Span): Promise<Replayed> {
  if (sameVersion(present, after) || sameVersion(present, before)) return { version: before, clean: true };
  if (!present || !before || !after || [present, before, after].some(({ mode }) => mode === SYMLINK_MODE)) {
    return { version: before, clean: false };
  }
  const mode = present.mode === after.mode ? before.mode : present.mode;
  if (present.id === after.id) return { version: { mode, id: before.id }, clean: true };
  if (before.id === after.id || before.id === present.id) return { version: { mode, id: present.id }, clean: true };

  const blobs = new Blobs(git);
  await blobs.load([after.id, present.id, before.id]);
  const { bytes, clean } = mergeBytes(blobs.bytesOf(after), blobs.bytesOf(present), blobs.bytesOf(before));
  const id = await blobs.add(bytes);
  return { version: { mode, id }, clean };
}
