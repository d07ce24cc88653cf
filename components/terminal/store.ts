import { create } from "zustand";
import { persist } from "zustand/middleware";
import { workspaceId } from "@/components/api/boot";
import type { TerminalInfo } from "@/lib/terminal/protocol";

/** The terminal that is drawn on the page. */
export interface ShownTerminal {
  hasFocus(): boolean;
  selection(): string;
}

interface TerminalState {
  /** Null until the panel has heard from the server. */
  terminals: TerminalInfo[] | null;
  chosenId: string | null;
  /** The chosen terminal takes the keyboard as soon as it is drawn. */
  wantsFocus: boolean;
  shown: ShownTerminal | null;
  screenReader: boolean;
}

export const useTerminals = create<TerminalState>()(
  persist(
    (): TerminalState => ({ terminals: null, chosenId: null, wantsFocus: false, shown: null, screenReader: false }),
    { name: `terminals:${workspaceId}`, partialize: ({ chosenId, screenReader }) => ({ chosenId, screenReader }) },
  ),
);

export function activeTerminal(
  { terminals, chosenId }: TerminalState = useTerminals.getState(),
): TerminalInfo | undefined {
  return terminals?.find(({ id }) => id === chosenId) ?? terminals?.at(-1);
}
