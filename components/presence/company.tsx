import { type ReactNode, useEffect } from "react";
import { t } from "@/components/i18n";
import { useSessionId } from "@/components/shell/route";
import type { Visitor } from "@/lib/presence";
import type { Author } from "@/lib/session/types";
import { Avatars, peerName } from "./avatar";
import { noteTerminal, peopleIn, useVisitors } from "./store";

function usePeople(isHere: (visitor: Visitor) => boolean): { people: Author[]; names: string } {
  const people = peopleIn(useVisitors().filter(isHere)).map(({ person }) => person);
  return { people, names: people.map(peerName).join(", ") };
}

function Company({ people, label }: { people: Author[]; label: string }): ReactNode {
  if (people.length === 0) return null;
  return (
    <span role="img" aria-label={label} title={label} className="mx-1 shrink-0">
      <Avatars people={people} small />
    </span>
  );
}

/** Who else has the open session open. */
export function SessionCompany(): ReactNode {
  const open = useSessionId();
  const { people, names } = usePeople(({ sessionId }) => open !== null && sessionId === open);
  return <Company people={people} label={t("Watching this session: {names}", { names })} />;
}

/** Who else has this terminal on screen. It also tells them of this tab. */
export function TerminalCompany({ id }: { id: string }): ReactNode {
  useEffect(() => {
    noteTerminal(id);
    return () => noteTerminal(null);
  }, [id]);
  const { people, names } = usePeople(({ terminalId }) => terminalId === id);
  return <Company people={people} label={t("In this terminal: {names}", { names })} />;
}

/** Lies over the foot of the conversation, so that nothing moves when it appears. */
export function TypingNote(): ReactNode {
  const open = useSessionId();
  const { people, names } = usePeople(({ sessionId, typing }) => typing && sessionId === open);
  if (people.length === 0) return null;
  return (
    <div className="pointer-events-none absolute inset-x-0 bottom-0 mx-auto flex max-w-3xl px-3">
      <p role="status" className="truncate rounded-t-md bg-canvas px-2 py-0.5 text-muted text-xs">
        {people.length === 1 ? t("{names} is typing…", { names }) : t("{names} are typing…", { names })}
      </p>
    </div>
  );
}
