import { z } from "zod";
import { describeMatch, type FileMatches, MAX_SEARCH_MATCHES, type Match } from "@/lib/search/matches";
import { splitGlobs, toRipgrepTemplate } from "@/lib/search/syntax";
import type { Deps } from "@/server/services";

const field = z.string().max(10_000, "A search field holds at most 10,000 characters.");

export const findSchema = z.object({
  pattern: field.min(1),
  regex: z.boolean().default(false),
  caseSensitive: z.boolean().default(false),
  wholeWord: z.boolean().default(false),
  /** Globs, separated by commas. */
  include: field.default(""),
  exclude: field.default(""),
  /** With this, each match says what it would become. */
  replacement: field.optional(),
});

/** A file's matches may come in several updates. */
export type FindUpdate = { type: "found"; files: FileMatches[] } | { type: "done"; truncated: boolean };

export async function* find(
  { workspaces, documents }: Deps<"workspaces" | "documents">,
  workspaceId: string,
  { include, exclude, replacement, ...query }: z.infer<typeof findSchema>,
  signal: AbortSignal,
): AsyncGenerator<FindUpdate> {
  // ripgrep fills in the groups itself, since its regular expressions are not JavaScript's.
  const replace = query.regex && replacement ? toRipgrepTemplate(replacement) : undefined;
  const globs = { include: splitGlobs(include), exclude: splitGlobs(exclude) };
  let count = 0;
  const whole = {
    ...query,
    ...globs,
    replace,
    interactive: true,
    texts: documents.unsavedTexts(workspaceId),
    limit: MAX_SEARCH_MATCHES + 1,
  };
  for await (const lines of workspaces.runner(workspaceId).search(whole, signal)) {
    const files = new Map<string, Match[]>();
    for (const found of lines) {
      for (const [index, range] of found.ranges.entries()) {
        if (++count > MAX_SEARCH_MATCHES) break;
        const matches = files.get(found.path) ?? [];
        matches.push({
          ...describeMatch(found, range),
          replacement: replace ? found.replacements?.[index] : replacement,
        });
        files.set(found.path, matches);
      }
    }
    yield { type: "found", files: [...files].map(([path, matches]) => ({ path, matches })) };
    if (count > MAX_SEARCH_MATCHES) break;
  }
  yield { type: "done", truncated: count > MAX_SEARCH_MATCHES };
}
