import type { TextPair } from "@/lib/git/types";
import { decodeText } from "@/server/documents/codec";

/** Larger files are not shown as a diff. */
export const MAX_DIFF_BYTES = 8 * 1024 * 1024;

export async function textPair(original: Uint8Array | null, modified: Uint8Array | null): Promise<TextPair> {
  if (Math.max(original?.length ?? 0, modified?.length ?? 0) > MAX_DIFF_BYTES) return { kind: "too_large" };
  const [before, after] = await Promise.all([original && decodeText(original), modified && decodeText(modified)]);
  if ((original && !before) || (modified && !after)) return { kind: "binary" };
  return { kind: "text", original: before?.text ?? null, modified: after?.text ?? null };
}
