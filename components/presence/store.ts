import { nanoid } from "nanoid";
import { create } from "zustand";
import { workspaceId } from "@/components/api/boot";
import { api, useOnline } from "@/components/api/client";
import { activeTab, pathOfTab, useTabs } from "@/components/editor/tabs";
import { useSessionId } from "@/components/shell/route";
import { applyDelta } from "@/lib/deltas";
import type { Place, Visitor } from "@/lib/presence";

/** A pause this long ends "is typing". */
const TYPING_MS = 4000;

/** Everyone else's tabs, the most recently used last. */
export const useVisitors = create<Visitor[]>(() => []);
const useActivity = create<{ terminalId: string | null; typingIn: string | null }>(() => ({
  terminalId: null,
  typingIn: null,
}));

const tabId = nanoid();
const known = new Map<string, Visitor>();
let reported: string | null = null;
let typingTimer: ReturnType<typeof setTimeout> | undefined;

/** One tab for each person, the one they used last, in the order of their names. */
export function peopleIn(visitors: Visitor[]): Visitor[] {
  return [...new Map(visitors.map((visitor) => [visitor.person.id, visitor])).values()].sort((a, b) =>
    a.person.name.localeCompare(b.person.name),
  );
}

export function myPlace(): Place {
  const { terminalId, typingIn } = useActivity.getState();
  const sessionId = useSessionId.getState();
  const typing = sessionId !== null && typingIn === sessionId;
  return { workspaceId, sessionId, file: pathOfTab(activeTab()), terminalId, typing };
}

/** Call with the draft's text as the person changes it, and with none when it is sent. */
export function noteTyping(text: string): void {
  clearTimeout(typingTimer);
  useActivity.setState({ typingIn: text ? useSessionId.getState() : null });
  if (text) typingTimer = setTimeout(noteTyping, TYPING_MS, "");
}

export function noteTerminal(terminalId: string | null): void {
  useActivity.setState({ terminalId });
}

function report(): void {
  const place = myPlace();
  if (reported === null || reported === JSON.stringify(place)) return;
  reported = JSON.stringify(place);
  // A lost report is made again after the reconnect.
  api.presence.move.mutate({ tabId, place }).catch(() => {});
}

function reportAgain(): void {
  if (reported !== null) reported = "";
  report();
}

api.presence.watch.subscribe(
  { tabId },
  {
    onStarted() {
      reported = null;
    },
    onData(delta) {
      useVisitors.setState(
        applyDelta(known, delta).sort((a, b) => a.recency - b.recency),
        true,
      );
      reported ??= "";
      report();
    },
    onError: () => useVisitors.setState([], true),
  },
);
for (const store of [useSessionId, useTabs, useActivity]) store.subscribe(report);
useOnline.subscribe((online) => online || useVisitors.setState([], true));
// Makes this the tab that followers see.
window.addEventListener("focus", reportAgain);
