import type { AuditKind, AuditOutcome } from "@/lib/audit";
import { AppError } from "@/lib/errors";
import { isRecord } from "@/lib/is-record";
import type { Author } from "@/lib/session/types";
import type { Audit } from ".";

/** A call that changes something. `name` is a tRPC path, or an HTTP method and route. */
export interface Change {
  name: string;
  actor: Author;
  input: unknown;
  /** What it threw, if it failed. */
  error?: unknown;
}

/** Ordinary work, and what the session log and the team report by themselves. Any other change is recorded. */
const UNRECORDED = [
  /^(files|documents|git|review|search|previews|presence|subSessions|account|people|members|shares)\./,
  /^sessions\.(?!configure$|delete$)/,
  /^automations\.cancel$/,
  /^terminals\.(?!create$)/,
  /^(languages\.(probe|restart)|mcp\.reconnect|providers\.refresh|workspaces\.mergeWorktree)$/,
  /^POST \/(chat$|agent\/|api\/sessions\/|sign-out$)/,
  /^(PUT|POST) .*\/(raw|uploads)$/,
];
/** The rest are `config`. */
const KINDS: Record<string, AuditKind> = {
  "terminals.create": "command",
  "hostedAgents.signIn": "command",
  "automations.runNow": "command",
  "POST /api/cron/jobs/:id/run": "command",
  "automations.cancel": "command",
  "automations.decide": "approval",
};

/** The only fields of an input that are recorded. Keys, headers, variables, arguments and prompts are not among them. */
const NAMING_FIELDS = ["name", "id", "path", "modelId", "url", "spec"];
const DETAIL_FIELDS = new Set([
  ...NAMING_FIELDS,
  ...["kind", "type", "rename", "command", "cwd", "baseUrl", "backend", "model", "mode", "agentType", "large", "small"],
  ...["decision", "pattern", "scope", "personId", "providerId", "runId", "nodeId"],
]);
const NESTED_FIELDS = new Set(["config", "rule", "transport", "group", "options", "facts", "target", "plan"]);

export function auditChange(audit: Audit, { name, actor, input, error }: Change): void {
  if (UNRECORDED.some((pattern) => pattern.test(name))) return;
  const fields = isRecord(input) ? input : {};
  const text = (key: string): string | undefined => (typeof fields[key] === "string" ? fields[key] : undefined);
  const outcome = outcomeOf(error);
  // A call that was refused has not been checked either, so its input may be anything, of any size.
  const naming = outcome === "refused" ? undefined : NAMING_FIELDS.find(text);
  audit.record({
    kind: KINDS[name] ?? "config",
    action: name === "terminals.create" ? "terminal.opened" : name,
    outcome,
    actor,
    target: naming && withoutQuery(text(naming) ?? ""),
    detail: outcome === "refused" ? "" : describe(fields, naming).join(", "),
    workspaceId: text("workspaceId")?.slice(0, 64),
    sessionId: text("sessionId")?.slice(0, 64),
  });
}

export function outcomeOf(error: unknown): AuditOutcome {
  if (error === undefined) return "ok";
  return error instanceof AppError && ["forbidden", "unauthorized"].includes(error.code) ? "refused" : "failed";
}

function describe(fields: Record<string, unknown>, except?: string, nested = false): string[] {
  return Object.entries(fields).flatMap(([key, value]) => {
    if (key === except) return [];
    if (isRecord(value)) return NESTED_FIELDS.has(key) && !nested ? describe(value, undefined, true) : [];
    if (typeof value === "boolean" || (typeof value === "number" && !["cols", "rows"].includes(key)))
      return `${key}: ${value}`;
    return typeof value === "string" && value && DETAIL_FIELDS.has(key) ? `${key}: ${withoutQuery(value)}` : [];
  });
}

/** Services take keys in an address's query or before its host. */
function withoutQuery(text: string): string {
  if (!/^\s*https?:\/\//i.test(text) || !URL.canParse(text)) return text;
  const { origin, pathname } = new URL(text);
  return origin + pathname;
}
