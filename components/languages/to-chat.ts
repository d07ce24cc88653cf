import { addToChat } from "@/components/composer/draft";
import { t } from "@/components/i18n";
import type { Problem } from "@/server/languages/types";

/** Attaches problems to the draft, as one chip. */
export function addProblemsToChat(problems: Problem[]): void {
  const [first] = problems;
  if (!first) return;
  const lines = problems.map(({ path, line, column, severity, message, source, code }) =>
    `${path}:${line}:${column} ${severity}: ${message} ${originOf({ source, code })}`.trim(),
  );
  const label =
    problems.length > 1
      ? t("{count} problems", { count: problems.length })
      : t("Problem at {place}", { place: `${first.path}:${first.line}` });
  addToChat({ kind: "snippet", label, text: lines.join("\n").slice(0, 200_000) });
}

export function originOf({ source, code }: Pick<Problem, "source" | "code">): string {
  return `${source ?? ""}${code ? `(${code})` : ""}`;
}
