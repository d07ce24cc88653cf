import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { packageRoot } from "@/test/support/workspace";

/** What the last run measured, and what the docs show. */
export const LAST_RUN: string = join(packageRoot, ".cache/bench.json");
export const PUBLISHED: string = join(packageRoot, "bench/results.json");

export const OURS = "Wheelhouse";
export const PEERS = ["OpenCode", "code-server"];
/** How many times better than the best peer each line should be. */
export const GOAL = 2;

/** Less is better. "failed": it was tried and did not work. A subject with nothing to try has no entry. */
export type Line = Record<string, number | "failed">;

/** A group is measured and published as a whole, so every ratio comes from one run. */
export interface Group {
  /** By measure, and then by subject. */
  lines: Record<string, Line>;
  /** Why a subject did not finish. */
  failures: Record<string, string>;
}

export interface Results {
  machine: string;
  groups: Record<string, Group>;
}

export function linesOf({ groups }: Results): [measure: string, line: Line][] {
  return Object.values(groups).flatMap(({ lines }) => Object.entries(lines));
}

export function readResults(path: string): Results {
  return JSON.parse(readFileSync(path, "utf8"));
}

export function writeResults(path: string, results: Results): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `${JSON.stringify(results, null, 2)}\n`);
}

export interface Comparison {
  measure: string;
  ours: number;
  peer: string;
  theirs: number;
  /** The best peer's figure over ours. Infinite if only ours is zero, and NaN if both are. */
  ratio: number;
}

/** Null unless we and a peer both have a figure. */
export function compare(measure: string, line: Line): Comparison | null {
  const ours = line[OURS];
  if (typeof ours !== "number") return null;
  const all = PEERS.flatMap((peer) => {
    const theirs = line[peer];
    return typeof theirs === "number" ? { measure, ours, peer, theirs, ratio: theirs / ours } : [];
  });
  return all.sort((a, b) => a.theirs - b.theirs)[0] ?? null;
}

export function comparisons(results: Results): Comparison[] {
  return linesOf(results).flatMap(([measure, line]) => compare(measure, line) ?? []);
}

export function formatFigure(value: number): string {
  return value.toLocaleString("en", { maximumFractionDigits: value < 1 ? 2 : value < 10 ? 1 : 0 });
}

/** Rounded down, so that a line that falls short never reads as the goal. */
export function formatRatio(ratio: number): string {
  if (!Number.isFinite(ratio)) return Number.isNaN(ratio) ? "" : "∞";
  return ratio < 10 ? (Math.floor(ratio * 10) / 10).toFixed(1) : String(Math.floor(ratio));
}
