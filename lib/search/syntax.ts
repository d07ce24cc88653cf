const ESCAPES: Record<string, string> = { "\\n": "\n", "\\t": "\t", "\\\\": "\\", $$: "$$" };

/**
 * Turns a replacement as editors write it (`$1`, `$&`, `$<name>`, `\n`) into ripgrep's form.
 * ripgrep reads `$1st` as a group named `1st`, and drops a `$word` that is no group.
 */
export function toRipgrepTemplate(template: string): string {
  return template.replace(
    /\\[nt\\]|\$\$|\$&|\$(\d{1,2})|\$<(\w+)>|\$\{(\w+)\}|\$/g,
    (whole, number, angled, braced) => {
      const group = whole === "$&" ? "0" : (number ?? angled ?? braced);
      return group === undefined ? (ESCAPES[whole] ?? "$$") : `\${${group}}`;
    },
  );
}

/** Splits a list such as `src, *.{ts,tsx}` at the commas that are outside braces. */
export function splitGlobs(list: string): string[] {
  return (list.match(/(?:\{[^{}]*\}|[^,])+/g) ?? []).map((glob) => glob.trim()).filter(Boolean);
}
