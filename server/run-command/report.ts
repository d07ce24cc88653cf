import { setTimeout as delay } from "node:timers/promises";
import { AppError } from "@/lib/errors";
import type { RequestPart } from "@/lib/session/types";
import type { ChatReply, Delegation } from "@/server/chat-api/request";
import { askAtTerminal, printable } from "./ask";
import { type Connection, follow, get, post, type WantedTurn } from "./client";

/** A sub-agent that has ended counts as pending until its parent has the report, a moment later. */
const RECHECK_MS = 50;

/** Prints a request's turn, and those that its sub-agents' reports start. Resolves to the exit code. */
export async function report(
  connection: Connection,
  { session_id, request_id }: ChatReply,
  json: boolean,
): Promise<number> {
  process.once(
    "SIGINT",
    () => void post(connection, "agent/session/cancel", { session_id }).finally(() => process.exit(130)),
  );
  const asked = new Set<string>();
  let midLine = false;
  const note = (line: unknown): void => {
    if (midLine) process.stdout.write("\n");
    midLine = false;
    if (line && !json) console.error(printable(String(line)));
  };

  async function print(sessionId: string, wanted: WantedTurn): Promise<{ turnId: string; completed: boolean }> {
    for await (const { id, event } of follow(connection, sessionId, wanted)) {
      const { subType, messageType, data } = event;
      if (json) console.log(JSON.stringify(event));
      else if (subType === "agent_message_chunk" && sessionId === session_id) {
        const chunk = printable((data.content as { text: string }).text);
        process.stdout.write(chunk);
        midLine = !chunk.endsWith("\n");
      }
      if (subType === "notice") note(data.text);
      if (subType.startsWith("tool_call") && (data.status === "completed" || data.status === "failed"))
        note(`[${data.status}] ${data.title}`);
      if (subType.endsWith("_request") && !asked.has(String(data.id))) {
        asked.add(String(data.id));
        note("");
        await post(connection, `api/sessions/${sessionId}/requests/${data.id}`, {
          answer: await askAtTerminal(data as unknown as RequestPart),
        });
      }
      if (messageType === "sessionPromptEnd") {
        const completed = subType === "end_turn";
        note(completed ? "" : `wheelhouse: ${[data.description, data.message, data.advice].filter(Boolean).join(" ")}`);
        return { turnId: id.split(":")[0] ?? "", completed };
      }
    }
    throw new AppError("unavailable", "The server closed the stream before the turn ended.");
  }

  let last = await print(session_id, { requestId: request_id });
  const printed = new Set<string>();
  while (last.completed) {
    const path = `api/sessions/${session_id}/sub-sessions?after=${last.turnId}`;
    const { pending, next_turn_id } = await get<Delegation>(connection, path);
    const unseen = pending.find(({ turn_id }) => !printed.has(turn_id));
    if (next_turn_id) last = await print(session_id, { turnId: next_turn_id });
    else if (unseen) {
      printed.add(unseen.turn_id);
      await print(unseen.session_id, { turnId: unseen.turn_id });
    } else if (pending.length > 0) await delay(RECHECK_MS);
    else break;
  }
  note(`Session ${session_id}`);
  return last.completed ? 0 : 1;
}
