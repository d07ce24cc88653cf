import { oneLine } from "@/lib/text/clip";
import type { Problem } from "@/server/languages/types";

const MAX_MESSAGE_CHARS = 600;

/** Errors first, then warnings. Empty when there are neither. */
export function describeProblems(problems: Problem[], maxLines = 10): string {
  const ranked = ["error", "warning"].flatMap((severity) =>
    problems.filter((problem) => problem.severity === severity),
  );
  const lines = ranked.slice(0, maxLines).map(({ severity, path, line, column, source, code, message }) => {
    const origin = [source, code].filter(Boolean).join(" ");
    return `${severity} ${path}:${line}:${column}${origin && ` [${origin}]`} ${oneLine(message, MAX_MESSAGE_CHARS)}`;
  });
  if (ranked.length > maxLines) lines.push(`… and ${ranked.length - maxLines} more`);
  return lines.join("\n");
}
