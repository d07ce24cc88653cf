import clsx from "clsx";
import { ArrowDown, Hand } from "lucide-react";
import { type ReactNode, type RefObject, useEffect, useLayoutEffect, useMemo, useRef } from "react";
import { Virtualizer } from "virtua";
import { t } from "@/components/i18n";
import { firstLoadedIndex, useBusy, useOpenSession, usePendingMessages, useSession } from "@/components/session/store";
import { firstOpenRequest } from "../turn-actions";
import { EARLIER_TURNS_HEIGHT, EarlierTurns } from "./earlier-turns";
import { RowView } from "./row-view";
import { rowsOf } from "./rows";
import { Tail } from "./tail";
import { useStickToBottom } from "./use-stick-to-bottom";

const OVERSCAN_PX = 600;

export function Conversation(): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const { stuck, stick } = useStickToBottom(scroller, content);
  const sessionId = useOpenSession((state) => state.id);
  const busy = useBusy();
  const lastSent = usePendingMessages().at(-1)?.id;
  useEffect(() => {
    if (lastSent) stick();
  }, [lastSent, stick]);
  useEffect(() => {
    if (sessionId) stick();
  }, [sessionId, stick]);
  // The list starts anew when its turns arrive, at their end, so that it never draws the first ones.
  const listKey = useSession((session) => session?.head.id);
  useLayoutEffect(() => {
    if (listKey) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [listKey]);

  return (
    <div className="relative min-h-0 flex-1">
      <div
        ref={scroller}
        role="log"
        aria-label={t("Conversation")}
        aria-busy={busy}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
        tabIndex={0}
        className="h-full overflow-y-auto overflow-x-hidden overscroll-contain [overflow-anchor:none]"
      >
        <div ref={content} className="mx-auto max-w-3xl">
          <Rows key={listKey} scroller={scroller} />
          <Tail />
        </div>
      </div>
      {!stuck && <JumpToEnd onClick={stick} />}
    </div>
  );
}

function Rows({ scroller }: { scroller: RefObject<HTMLElement | null> }): ReactNode {
  const turns = useSession((session) => session?.turns);
  const firstIndex = useSession((session) => (session ? firstLoadedIndex(session) : 0));
  const rows = useMemo(() => rowsOf(turns ?? []), [turns]);
  // The virtualiser holds its place from the end only for the render in which earlier turns arrive.
  const shown = useRef({ firstIndex, count: 0 });
  const prepended = firstIndex < shown.current.firstIndex && shown.current.count > 0;
  useLayoutEffect(() => {
    shown.current = { firstIndex, count: rows.length };
  });
  return (
    <>
      <EarlierTurns scroller={scroller} before={firstIndex} />
      <Virtualizer
        data={rows}
        scrollRef={scroller}
        shift={prepended}
        startMargin={EARLIER_TURNS_HEIGHT}
        bufferSize={OVERSCAN_PX}
      >
        {(row) => <RowView key={row.key} row={row} />}
      </Virtualizer>
    </>
  );
}

function JumpToEnd({ onClick }: { onClick(): void }): ReactNode {
  const waiting = useSession((session) => firstOpenRequest(session) !== undefined);
  const Icon = waiting ? Hand : ArrowDown;
  return (
    <button
      type="button"
      onClick={onClick}
      className={clsx(
        "absolute bottom-3 left-1/2 flex h-7 -translate-x-1/2 items-center gap-1.5 whitespace-nowrap rounded-full border px-3 font-medium text-xs shadow-popup",
        waiting ? "bg-warning-soft text-warning" : "bg-raised text-muted hover:text-fg",
      )}
    >
      <Icon className="size-3.5" aria-hidden />
      {waiting ? t("Needs your answer") : t("Jump to latest")}
    </button>
  );
}
