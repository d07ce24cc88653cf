import { create } from "zustand";
import { workspaceId } from "@/components/api/boot";
import { appUrl } from "@/components/api/urls";
import { openFile } from "@/components/editor/open";
import { useTabs } from "@/components/editor/tabs";
import { showChat } from "@/components/shell/layout";
import { openSession, sessionUrl, useSessionId } from "@/components/shell/route";
import type { Place, Visitor } from "@/lib/presence";
import { myPlace, useVisitors } from "./store";

/** Long enough for the other person's page to reload. */
const ABSENCE_MS = 15_000;
/** Carries the choice into the page of another workspace. */
const HANDOVER = "following";

/** The id of the person being followed. */
export const useFollowing = create<string | null>(() => sessionStorage.getItem(HANDOVER));
sessionStorage.removeItem(HANDOVER);

/** Where the leader last was, and where that left this tab. */
let last: { leader: Visitor; mine: Place } | null = null;
let moving = false;
let absence: ReturnType<typeof setTimeout> | undefined;

export function follow(personId: string | null): void {
  last = null;
  useFollowing.setState(personId, true);
  keepUp();
}

function keepUp(): void {
  const personId = useFollowing.getState();
  const leader = useVisitors.getState().findLast(({ person }) => person.id === personId);
  if (personId !== null && !leader) {
    absence ??= setTimeout(follow, ABSENCE_MS, null);
    return;
  }
  clearTimeout(absence);
  absence = undefined;
  if (!leader) return;
  const { sessionId, file } = leader;
  if (leader.workspaceId !== null && leader.workspaceId !== workspaceId) {
    sessionStorage.setItem(HANDOVER, leader.person.id);
    location.assign(sessionId ? sessionUrl(sessionId) : appUrl("/", { workspace: leader.workspaceId }));
    return;
  }
  moving = true;
  if (sessionId !== last?.leader.sessionId) {
    openSession(sessionId);
    showChat();
  }
  if (file !== null && file !== last?.leader.file) openFile(file, { focus: false });
  moving = false;
  last = { leader, mine: myPlace() };
}

/** Going somewhere else, or typing, ends it: the page must not change under someone who is working. */
function stopIfStrayed(): void {
  const { sessionId, file } = myPlace();
  if (last && !moving && (sessionId !== last.mine.sessionId || file !== last.mine.file)) follow(null);
}

useVisitors.subscribe(keepUp);
for (const store of [useSessionId, useTabs]) store.subscribe(stopIfStrayed);
window.addEventListener(
  "keydown",
  ({ key = "", ctrlKey, metaKey, isComposing }) => {
    const types = isComposing || key === "Process" || (key.length === 1 && key !== " " && !ctrlKey && !metaKey);
    if (types && last) follow(null);
  },
  { capture: true },
);
