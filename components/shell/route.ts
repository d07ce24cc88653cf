import { create } from "zustand";
import { boot, workspaceId } from "@/components/api/boot";
import { appUrl } from "@/components/api/urls";

function sessionInAddress(): string | null {
  return location.href.slice(appUrl("/").length).match(/^s\/([^/?#]+)/)?.[1] ?? null;
}

/** The session in the address, or null at `/`. Use as a hook, or with `getState` and `subscribe`. */
export const useSessionId = create<string | null>(sessionInAddress);

export function sessionUrl(sessionId: string): string {
  return appUrl(`/s/${sessionId}`);
}

/** Null opens a new session. A session of another workspace loads a new page. */
export function openSession(sessionId: string | null, options: { workspaceId?: string; replace?: boolean } = {}): void {
  const home = appUrl("/", boot.isHome ? undefined : { workspace: workspaceId });
  const url = sessionId === null ? home : sessionUrl(sessionId);
  if ((options.workspaceId ?? workspaceId) !== workspaceId) {
    location.assign(url);
  } else if (sessionId !== useSessionId.getState()) {
    history[options.replace ? "replaceState" : "pushState"](null, "", url);
    useSessionId.setState(sessionId, true);
  }
}

window.addEventListener("popstate", () => useSessionId.setState(sessionInAddress(), true));
