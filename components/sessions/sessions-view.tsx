import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Archive, Bell, CircleAlert, MessagesSquare, SearchX, SquarePen } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { VList } from "virtua";
import { workspaceId } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import { ComparisonRow } from "@/components/compare/comparison-row";
import { t } from "@/components/i18n";
import { IconButton } from "@/components/ui/button";
import { Input } from "@/components/ui/fields";
import { moveFocusByArrows } from "@/components/ui/keys";
import { ViewHeader } from "@/components/ui/sections";
import { EmptyState, Loading } from "@/components/ui/states";
import { useNow } from "@/components/ui/use-now";
import { NEW_SESSION_KEYS, newSession } from "./actions";
import { systemNotifications } from "./attention";
import { useSessionList } from "./list";
import { SessionRow } from "./session-row";
import { listRows } from "./tree";

const MAX_QUERY_CHARS = 1000;

export function SessionsView(): ReactNode {
  const [query, setQuery] = useState("");
  const [archived, setArchived] = useState(false);
  const [notifications, setNotifications] = useState(systemNotifications);
  return (
    <section aria-label={t("Sessions")} className="flex h-full min-h-0 flex-col" onKeyDown={moveByArrows}>
      <ViewHeader title={archived ? t("Archived sessions") : t("Sessions")}>
        {notifications === "default" && (
          <IconButton
            icon={Bell}
            label={t("Turn on system notifications")}
            onClick={() => Notification.requestPermission().then(setNotifications)}
          />
        )}
        <IconButton
          icon={Archive}
          label={t("Show archived")}
          pressed={archived}
          onClick={() => setArchived(!archived)}
        />
        <IconButton
          icon={SquarePen}
          needs="run"
          label={t("New session")}
          keys={NEW_SESSION_KEYS}
          onClick={newSession}
        />
      </ViewHeader>
      <div className="px-2 pb-2">
        <Input
          type="search"
          aria-label={t("Search sessions")}
          placeholder={t("Search sessions")}
          maxLength={MAX_QUERY_CHARS}
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
      </div>
      <Results query={query.trim()} archived={archived} />
    </section>
  );
}

/** A search covers archived sessions too. */
function Results({ query, archived }: { query: string; archived: boolean }): ReactNode {
  const { sessions, error } = useSessionList();
  const now = useNow(60_000);
  const search = useQuery(
    trpc.sessions.search.queryOptions(
      { workspaceId, query },
      { enabled: query !== "", placeholderData: keepPreviousData, gcTime: 0 },
    ),
  );
  const failure = error ?? (query && search.error?.message);
  if (failure) return <EmptyState icon={CircleAlert} title={t("Could not list the sessions")} description={failure} />;
  if (!sessions || (query && !search.data)) return <Loading />;

  const found = new Set(search.data?.map(({ id }) => id));
  const shown = listRows(
    sessions,
    (session) => (query ? found.has(session.id) : session.archived === archived),
    !query,
  );
  if (shown.length > 0) {
    return (
      <VList data={shown} className="min-h-0 flex-1">
        {(row) =>
          row.type === "session" ? (
            <SessionRow key={row.key} session={row.session} depth={row.depth} now={now} />
          ) : (
            <ComparisonRow key={row.key} id={row.key} title={row.title} count={row.count} />
          )
        }
      </VList>
    );
  }
  if (query) return <EmptyState icon={SearchX} title={t("No session matches")} />;
  if (archived) return <EmptyState icon={Archive} title={t("No archived sessions")} />;
  return (
    <EmptyState
      icon={MessagesSquare}
      title={t("No sessions yet")}
      description={t("A session starts with your first message in the chat.")}
    />
  );
}

function moveByArrows(event: KeyboardEvent<HTMLElement>): void {
  moveFocusByArrows(event, () => event.currentTarget.querySelectorAll("input[type=search], a, [data-row]"));
}
