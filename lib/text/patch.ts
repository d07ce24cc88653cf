export interface PatchLine {
  kind: "added" | "removed" | "context" | "gap";
  text: string;
  /** In the new file, or in the old one for a removed line. Zero for a gap. */
  number: number;
}

const HUNK_HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

/** Numbers the lines of unified hunks. The patch may be cut off anywhere, which a strict parser would refuse. */
export function patchLines(patch: string): PatchLine[] {
  const lines: PatchLine[] = [];
  let before = 1;
  let after = 1;
  for (const line of patch.split("\n")) {
    const header = HUNK_HEADER.exec(line);
    const text = line.slice(1).replace(/\r$/, "");
    if (header) {
      before = Number(header[1]);
      after = Number(header[2]);
      if (lines.length > 0) lines.push({ kind: "gap", text: "", number: 0 });
    } else if (line.startsWith("+")) lines.push({ kind: "added", text, number: after++ });
    else if (line.startsWith("-")) lines.push({ kind: "removed", text, number: before++ });
    else if (line.startsWith(" ")) {
      lines.push({ kind: "context", text, number: after++ });
      before++;
    }
  }
  return lines;
}
