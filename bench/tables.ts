import {
  compare,
  comparisons,
  formatFigure,
  formatRatio,
  GOAL,
  type Line,
  linesOf,
  OURS,
  PEERS,
  type Results,
} from "./results";

type Lines = [measure: string, line: Line][];

/** The results as Markdown: side by side, our own variants, and what only we were measured on. */
export function tables(results: Results): string {
  const lines = linesOf(results);
  const subjects = [...new Set(lines.flatMap(([, line]) => Object.keys(line)))];
  const variants = subjects.filter((subject) => subject !== OURS && !PEERS.includes(subject));
  const measuredOn = (wanted: string[]): Lines => lines.filter(([, line]) => wanted.some((name) => name in line));
  const shared = measuredOn(PEERS);
  const varied = measuredOn(variants);
  const alone = lines.filter((line) => !shared.includes(line) && !varied.includes(line));

  const sideBySide = table(
    ["Measure", OURS, ...PEERS, `Best peer ÷ ${OURS}`],
    shared.map(([measure, line]) => [measure, ...cells(line, [OURS, ...PEERS]), ratioCell(measure, line)]),
  );
  const ourOwn = (rows: Lines, columns: string[]): string =>
    table(
      ["Measure", ...columns],
      rows.map(([measure, line]) => [measure, ...cells(line, columns)]),
    );
  const failures = Object.entries(results.groups).flatMap(([name, group]) =>
    Object.entries(group.failures).map(([subject, reason]) => `- ${subject} in \`${name}\`: ${reason}`),
  );
  return [
    `Measured on ${results.machine}.`,
    ...(shared.length > 0 ? ["## Side by side", verdict(results), sideBySide] : []),
    ...(failures.length > 0 ? ["What failed:", failures.join("\n")] : []),
    ...(varied.length > 0 ? ["## In a team, and at ten times the size", ourOwn(varied, [OURS, ...variants])] : []),
    ...(alone.length > 0 ? [`## ${OURS} alone`, ourOwn(alone, [OURS])] : []),
  ].join("\n\n");
}

function verdict(results: Results): string {
  const all = comparisons(results).filter(({ ratio }) => !Number.isNaN(ratio));
  const short = all.filter(({ ratio }) => ratio < GOAL);
  const met = `The goal is met on ${all.length - short.length} of ${all.length} lines.`;
  return short.length === 0 ? met : `${met} Those in bold fall short.`;
}

function cells(line: Line, subjects: string[]): string[] {
  return subjects.map((subject) => {
    const value = line[subject] ?? "–";
    return typeof value === "number" ? formatFigure(value) : value;
  });
}

function ratioCell(measure: string, line: Line): string {
  const ratio = compare(measure, line)?.ratio ?? Number.NaN;
  return ratio < GOAL ? `**${formatRatio(ratio)}**` : formatRatio(ratio);
}

/** The first column is text, and the others are figures. */
export function table(header: string[], rows: string[][]): string {
  const widths = header.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column]?.length ?? 0)));
  const rule = widths.map((width, column) => "-".repeat(width - 1) + (column === 0 ? "-" : ":"));
  const pad = (cell: string, column: number): string => cell[column === 0 ? "padEnd" : "padStart"](widths[column] ?? 0);
  return [header, rule, ...rows].map((row) => `| ${row.map(pad).join(" | ")} |`).join("\n");
}
