import { stringify } from "csv-stringify/sync";
import type { AuditEntry, AuditFilter } from "@/lib/audit";
import type { Audit } from ".";

const BATCH = 500;
const COLUMNS = "time,kind,action,outcome,person,person_id,target,detail,address,workspace_id,session_id".split(",");
/** Spreadsheets skip leading spaces, and some take the full-width signs too. */
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;

function rowOf(entry: AuditEntry): Record<string, string | null> {
  const { at, kind, action, outcome, actor, target, detail, address, workspaceId, sessionId } = entry;
  return {
    time: new Date(at).toISOString(),
    kind,
    action,
    outcome,
    person: actor?.name ?? null,
    person_id: actor?.id ?? null,
    target,
    detail,
    address,
    workspace_id: workspaceId,
    session_id: sessionId,
  };
}

/** Every matching entry, newest first, read as fast as it is downloaded. */
export async function* exportAudit(audit: Audit, filter: AuditFilter, format: "csv" | "jsonl"): AsyncGenerator<string> {
  let before: string | undefined;
  do {
    const { entries, next } = await audit.page(filter, before, BATCH);
    const rows = entries.map(rowOf);
    yield format === "jsonl"
      ? rows.map((row) => `${JSON.stringify(row)}\n`).join("")
      : stringify(rows, {
          columns: COLUMNS,
          header: !before,
          // Excel reads a file without the mark in the system's own encoding.
          bom: !before,
          record_delimiter: "windows",
          // Quoted throughout, since some locales split a cell at a semicolon.
          quoted_string: true,
          cast: { string: (text) => (FORMULA.test(text) ? `'${text}` : text) },
        });
    before = next ?? undefined;
  } while (before);
}
