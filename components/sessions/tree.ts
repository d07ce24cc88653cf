import type { SessionSummary } from "@/lib/session/types";

export type ListRow =
  | { type: "session"; key: string; session: SessionSummary; depth: number }
  | { type: "comparison"; key: string; title: string; count: number };

export function oldestFirst(sessions: SessionSummary[]): SessionSummary[] {
  return sessions.toSorted((a, b) => (a.task?.createdAt ?? 0) - (b.task?.createdAt ?? 0));
}

/**
 * The wanted sessions as a tree: sub-agents below their parent, and compared sessions below one heading. With
 * `withChildren`, a sub-agent goes wherever its parent does. Without it, one whose parent is not shown stands alone.
 */
export function listRows(
  sessions: SessionSummary[],
  wanted: (session: SessionSummary) => boolean,
  withChildren: boolean,
): ListRow[] {
  const byId = new Map(sessions.map((session) => [session.id, session]));
  const shown = sessions.filter((session) => {
    const parent = withChildren && !session.archived && byId.get(session.parentId ?? "");
    return wanted(parent || session);
  });
  const ids = new Set(shown.map(({ id }) => id));
  const groups = new Map<string, SessionSummary[]>();
  const tops: SessionSummary[] = [];
  for (const session of shown) {
    const key = session.parentId && ids.has(session.parentId) ? session.parentId : session.comparisonId;
    const group = key && groups.get(key);
    if (group) group.push(session);
    else if (key) groups.set(key, [session]);
    if (!key || (key === session.comparisonId && !group)) tops.push(session);
  }
  const below = (key: string, depth: number): ListRow[] =>
    oldestFirst(groups.get(key) ?? []).flatMap((session) => branch(session, depth));
  const branch = (session: SessionSummary, depth: number): ListRow[] => [
    { type: "session", key: session.id, session, depth },
    ...below(session.id, depth + 1),
  ];
  return tops.flatMap((session): ListRow[] => {
    const { comparisonId: key, title } = session;
    const count = key ? (groups.get(key)?.length ?? 0) : 0;
    return key && count > 1 ? [{ type: "comparison", key, title, count }, ...below(key, 1)] : branch(session, 0);
  });
}
