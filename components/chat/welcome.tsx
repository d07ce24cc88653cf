import { Bug, Compass, FlaskConical, ShipWheel } from "lucide-react";
import type { ReactNode } from "react";
import { useBackends } from "@/components/api/backends";
import { boot, can } from "@/components/api/boot";
import { setDraftText } from "@/components/composer/draft";
import { t } from "@/components/i18n";
import { useOpenSession } from "@/components/session/store";
import { showSession } from "@/components/sessions/actions";
import { titleOf, useSessionList } from "@/components/sessions/list";
import { formatAge } from "@/components/ui/format";
import { lazyComponent } from "@/components/ui/lazy";

const FirstRun = lazyComponent(async () => (await import("@/components/providers/first-run")).FirstRun);

const SUGGESTIONS = [
  { icon: Compass, text: t("Explain how this project is organised") },
  { icon: Bug, text: t("Look for bugs in the uncommitted changes") },
  { icon: FlaskConical, text: t("Run the tests and fix what fails") },
];
const RECENT_SESSIONS = 3;
const ROW = "flex w-full items-center gap-2.5 rounded-lg px-3 py-2 text-left hover:bg-hover";

export function Welcome(): ReactNode {
  const ready = useBackends((list) => list?.backends.some(({ state }) => state === "ready"));
  if (ready === undefined) return null;
  if (!ready && can("admin")) {
    return (
      <div className="mx-auto flex min-h-full max-w-md flex-col justify-center p-5">
        <FirstRun />
      </div>
    );
  }
  return (
    <div className="mx-auto flex min-h-full max-w-md flex-col px-5 py-3">
      <div className="my-auto py-6">
        <div className="mx-auto grid size-11 place-items-center rounded-xl bg-accent-soft text-accent">
          <ShipWheel className="size-6" strokeWidth={1.5} aria-hidden />
        </div>
        <p className="wrap-anywhere mt-4 text-balance text-center font-semibold text-lg tracking-tight">
          {t("What shall we do in {name}?", { name: boot.workspace.name })}
        </p>
        <p className="mt-1 text-center text-muted">
          {!can("run")
            ? t("Open a session to watch it.")
            : ready
              ? t("Ask about the code, or describe a change.")
              : t("No model is connected yet. Ask an admin to add one.")}
        </p>
        <div className="mt-6 grid gap-1.5">
          {ready &&
            can("run") &&
            SUGGESTIONS.map(({ icon: Icon, text }) => (
              <button key={text} type="button" className={`${ROW} border`} onClick={() => setDraftText(text)}>
                <Icon className="size-4 shrink-0 text-faint" strokeWidth={1.75} aria-hidden />
                {text}
              </button>
            ))}
        </div>
      </div>
      <RecentSessions />
    </div>
  );
}

function RecentSessions(): ReactNode {
  const openId = useOpenSession((state) => state.id);
  const recent = useSessionList((list) => list.sessions)
    ?.filter(({ id, archived }) => !archived && id !== openId)
    .slice(0, RECENT_SESSIONS);
  if (!recent?.length) return null;
  return (
    <nav aria-label={t("Recent sessions")}>
      <p className="px-3 pb-1 font-medium text-faint text-xs">{t("Recent sessions")}</p>
      {recent.map((session) => (
        <button key={session.id} type="button" className={`${ROW} py-1.5!`} onClick={() => showSession(session)}>
          <span className="min-w-0 flex-1 truncate">{titleOf(session)}</span>
          <span className="text-faint text-xs">{formatAge(session.activeAt, Date.now())}</span>
        </button>
      ))}
    </nav>
  );
}
