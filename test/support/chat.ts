import { nanoid } from "nanoid";
import type { SessionEvent } from "@/lib/session/events";
import type { MessageInput, SessionConfig } from "@/lib/session/inputs";
import { isOpenRequest, reduce } from "@/lib/session/reducer";
import type { RequestPart, SessionState, Turn } from "@/lib/session/types";
import type { connect } from "./client";

interface Host {
  api: ReturnType<typeof connect>["api"];
  workspaceId: string;
}

/** Drives one session through the API and follows it with the shared reducer, as a browser does. */
export function openChat(host: Host, config: Partial<SessionConfig> = {}, sessionId: string = nanoid()) {
  const waiters = new Set<() => void>();
  let watched: Host["api"] | undefined;
  let failure: unknown;

  /** Starts afresh whenever the host has a new client, as after a restart. */
  function watch() {
    if (watched === host.api) return;
    watched = host.api;
    chat.state = null;
    const wake = () => {
      for (const waiter of [...waiters]) waiter();
    };
    host.api.sessions.watch.subscribe(
      { sessionId },
      {
        onData({ data: update }) {
          if (update.type === "snapshot") chat.state = update.state as SessionState;
          if (update.type === "events" && chat.state)
            chat.state = (update.events as SessionEvent[]).reduce(reduce, chat.state);
          wake();
        },
        onError(error) {
          failure = error;
          wake();
        },
      },
    );
  }

  const chat = {
    sessionId,
    state: null as SessionState | null,

    /** Resolves with the first truthy value that `pick` finds in the session's state. */
    until<T>(pick: (state: SessionState) => T): Promise<NonNullable<T>> {
      watch();
      return new Promise((resolve, reject) => {
        const check = () => {
          const found = chat.state && pick(chat.state);
          if (!found && !failure) return;
          waiters.delete(check);
          if (found) resolve(found);
          else reject(failure);
        };
        waiters.add(check);
        check();
      });
    },

    /** Resolves with the message's id once it is stored. */
    async send(text: string, extra: Partial<MessageInput> & { replaces?: { turnId: string; force?: string[] } } = {}) {
      const { replaces, ...rest } = extra;
      const message = { id: nanoid(), text, ...rest };
      const full: SessionConfig = { backend: "builtin", model: null, mode: "ask", ...config };
      await host.api.sessions.send.mutate({
        workspaceId: host.workspaceId,
        sessionId,
        config: full,
        message,
        replaces,
      });
      return message.id;
    },

    /** The turn that carried a message, once it has ended. */
    ended: (messageId: string): Promise<Turn> =>
      chat.until((state) =>
        state.turns.find((turn) => turn.outcome && turn.messages.some(({ id }) => id === messageId)),
      ),

    /** Sends a message and waits for the end of its turn. */
    say: async (text: string, extra = {}): Promise<Turn> => chat.ended(await chat.send(text, extra)),

    /** The next open permission request or question. */
    request: (): Promise<RequestPart> => chat.until((state) => state.turns.at(-1)?.parts.find(isOpenRequest)),

    /** Answers the next open request, and returns it. */
    async answer(kind: "allow" | "allow_always" | "reject") {
      const request = await chat.request();
      await host.api.sessions.answer.mutate({ sessionId, requestId: request.id, answer: { kind } });
      await chat.until(
        (state) => !state.turns.at(-1)?.parts.some((part) => part.id === request.id && isOpenRequest(part)),
      );
      return request;
    },

    stop: () => host.api.sessions.stop.mutate({ sessionId }),

    async undo(turn: Turn, force: string[] = []) {
      await host.api.sessions.undo.mutate({ sessionId, turnId: turn.id, force });
      await chat.until(({ head }) => head.turnCount === turn.index && head.phase === "idle");
    },
  };
  return chat;
}

/** Everything the agent said in a turn. */
export function replyOf(turn: Turn): string {
  return turn.parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}
