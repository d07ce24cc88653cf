import { latest } from "@/lib/latest";
import { isActive } from "@/lib/session/sub-agents";
import type { Deps } from "@/server/services";

export type WaitFor = "change" | "terminal_or_attention";

/** Resolves when there is something to tell the parent about these sub-agents, or when the signal fires. */
export async function waitForNews(
  { sessions }: Deps<"sessions">,
  parentId: string,
  ids: string[],
  waitFor: WaitFor,
  signal: AbortSignal,
): Promise<void> {
  const parent = await sessions.open(parentId);
  const isTheirs = ({ fromSession = "" }: { fromSession?: string }): boolean => ids.includes(fromSession);
  let hasMessage = parent.head.queue.some(isTheirs);
  function onChange(notify: () => void): () => void {
    const stopList = sessions.onListChange(notify);
    const stopEvents = sessions.onEvent(({ event, state: { head } }) => {
      if (head.id !== parentId || event.type !== "message_queued" || !isTheirs(event.message)) return;
      hasMessage = true;
      notify();
    });
    return () => {
      stopList();
      stopEvents();
    };
  }

  let before = ids.map(sessions.summary);
  for await (const now of latest(() => ids.map(sessions.summary), onChange, signal)) {
    const moved = now.filter((child, at) => child?.status !== before[at]?.status);
    const matters = moved.some((child) => waitFor === "change" || child?.status !== "working");
    const allEnded = !now.some((child) => child && isActive(child));
    if (hasMessage || matters || allEnded || now.some((child) => child?.task?.unreported)) return;
    before = now;
  }
}
