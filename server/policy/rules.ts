import { z } from "zod";

export const MAX_RULES = 1000;
export const MAX_PATTERN_CHARS = 1000;

/**
 * Something a person has allowed for good. A command that ends in ` *` takes any further arguments,
 * and a path that ends in `/*` covers everything under that folder.
 */
export const ruleSchema = z.object({
  type: z.enum(["command", "edit", "read", "fetch", "tool"]),
  pattern: z.string().trim().min(1).max(MAX_PATTERN_CHARS),
});
export type Rule = z.infer<typeof ruleSchema>;

export function sameRule(a: Rule, b: Rule): boolean {
  return a.type === b.type && a.pattern === b.pattern;
}

export function covers(rule: Rule, subject: Rule): boolean {
  if (rule.type !== subject.type) return false;
  if (rule.pattern === subject.pattern) return true;
  if (rule.type === "command")
    return rule.pattern.endsWith(" *") && startsWithWords(subject.pattern, rule.pattern.slice(0, -2));
  const isPath = rule.type === "edit" || rule.type === "read";
  return isPath && rule.pattern.endsWith("/*") && subject.pattern.startsWith(rule.pattern.slice(0, -1));
}

export function startsWithWords(command: string, words: string): boolean {
  return command === words || command.startsWith(`${words} `);
}

/** The one spelling of a command that rules are stored and compared in. */
export function spell(words: string[]): string {
  return words
    .map((word) => (/^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}

export function describeRule({ type, pattern }: Rule): string {
  return type === "command" || type === "tool" ? pattern : `${type} ${pattern}`;
}
