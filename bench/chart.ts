import { type Comparison, comparisons, formatFigure, formatRatio, GOAL, OURS, type Results } from "./results";

const WIDTH = 940;
const TOP = 84;
const ROW = 24;
/** Where the scale starts and ends, in ratios and in pixels. It is logarithmic, and bars grow from 1. */
const SCALE = { least: 0.5, most: 64, left: 330, right: 660 };
const TICKS = [1, 2, 4, 8, 16, 32, 64];

/** It has a background of its own, since a page's theme need not be the system's. */
const STYLE = `
svg { --back: #fff; --text: #1f2328; --muted: #59636e; --grid: #d8dee4; --met: #0969da; --short: #bc4c00 }
@media (prefers-color-scheme: dark) {
  svg { --back: #0d1117; --text: #e6edf3; --muted: #9198a1; --grid: #30363d; --met: #4493f8; --short: #f0883e }
}
text { font: 12px system-ui, sans-serif; fill: var(--text); dominant-baseline: middle }
.title { font-size: 15px; font-weight: 600 }
.muted { fill: var(--muted) }
.ratio { font-weight: 600; paint-order: stroke; stroke: var(--back); stroke-width: 4 }
.back { fill: var(--back) }
.grid { stroke: var(--grid) }
.goal { stroke: var(--text); stroke-dasharray: 3 3 }
.met { fill: var(--met) }
.short { fill: var(--short) }
`;

/** An SVG with a bar for each line that has a ratio. */
export function chart(results: Results): string {
  const rows = comparisons(results).filter(({ ratio }) => Number.isFinite(ratio));
  const bottom = TOP + rows.length * ROW;
  const title = `The best peer's figure ÷ ${OURS}'s`;
  const rule = (ratio: number, kind: string): string =>
    `<line class="${kind}" x1="${xOf(ratio)}" x2="${xOf(ratio)}" y1="${TOP - 4}" y2="${bottom + 4}"/>`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" viewBox="0 0 ${WIDTH} ${bottom + 20}" role="img">`,
    `<title>${title}</title>`,
    `<style>${STYLE}</style>`,
    '<rect class="back" width="100%" height="100%" rx="8"/>',
    text(16, 22, title, "title"),
    text(16, 42, `Longer is better, on a logarithmic scale. The dashed line is the goal of ${GOAL}×.`, "muted"),
    ...TICKS.map((tick) => rule(tick, "grid") + text(xOf(tick), TOP - 14, `${tick}×`, "muted", "middle")),
    text(WIDTH - 150, TOP - 14, OURS, "muted", "end"),
    text(WIDTH - 16, TOP - 14, "Best peer", "muted", "end"),
    rule(GOAL, "goal"),
    ...rows.map((row, index) => bar(row, TOP + (index + 0.5) * ROW)),
    "</svg>\n",
  ].join("\n");
}

function bar({ measure, ours, peer, theirs, ratio }: Comparison, y: number): string {
  const [from = 0, to = 0] = [xOf(1), xOf(ratio)].sort((a, b) => a - b);
  return [
    text(16, y, measure),
    `<rect class="${ratio < GOAL ? "short" : "met"}" x="${from}" y="${y - 7}" width="${Math.max(1, to - from)}" height="14"/>`,
    text(to + 5, y, `${formatRatio(ratio)}×`, "ratio"),
    text(WIDTH - 150, y, formatFigure(ours), "", "end"),
    text(WIDTH - 16, y, `${peer} ${formatFigure(theirs)}`, "muted", "end"),
  ].join("");
}

function xOf(ratio: number): number {
  const { least, most, left, right } = SCALE;
  const share = Math.log(Math.min(Math.max(ratio, least), most) / least) / Math.log(most / least);
  return Math.round(left + share * (right - left));
}

function text(x: number, y: number, content: string, kind = "", anchor = "start"): string {
  const escaped = content.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `<text class="${kind}" x="${x}" y="${y}" text-anchor="${anchor}">${escaped}</text>`;
}
