import { clipMiddle, sliceWhole } from "@/lib/text/clip";
import type { Model } from "@/server/providers/types";
import type { AgentHost } from "../types";
import { callsOf, type Entry, type UserPart, withoutSilence } from "./entries";
import { account, callModel, ModelError } from "./model-call";
import { Reply } from "./reply";
import { estimateTokens } from "./request";

/** A summary needs the gist of a call and its result, not every line. */
const MAX_DETAIL_CHARS = 4_000;
const MIN_PIECE_CHARS = 2_000;
const MAX_RESERVE_TOKENS = 50_000;

/** The size of context at which history is summarized. The rest of the window is for the reply. */
export function compactionThreshold(window: number): number {
  return window - Math.min(window * 0.2, MAX_RESERVE_TOKENS);
}

export interface SummaryJob {
  model: Model;
  entries: readonly Entry[];
  system: string;
  host: AgentHost;
  signal: AbortSignal;
}

/**
 * Summarizes a history of any length. One that does not fit the model is read in pieces, each with the summary so far.
 * If the model holds less than we thought, the pieces shrink.
 */
export async function summarize({ model, system, entries, host, signal }: SummaryJob): Promise<string> {
  const window = await model.contextWindow();
  const transcript = entries.map(withoutSilence).map(transcribe).join("\n\n");
  let pieceChars = Math.ceil((window / 2 / estimateTokens(transcript)) * transcript.length);
  let summary = "";
  for (let at = 0; at < transcript.length; ) {
    const piece = sliceWhole(transcript, at, at + pieceChars);
    const text = `${summary && `<summary_so_far>\n${summary}\n</summary_so_far>\n\n`}<transcript>\n${piece}\n</transcript>`;
    host.emit({ type: "progress", text: "Summarizing the conversation…" });
    try {
      const reply = await callModel({
        model,
        call: {
          prompt: [
            { role: "system", content: system },
            { role: "user", content: [{ type: "text", text }] },
          ],
        },
        tuning: { params: {}, cacheKey: null, reasoning: false },
        signal,
        host,
        newReply: () => new Reply(),
        shown: false,
      });
      await account(model, reply, host);
      if (!reply.text.trim()) throw emptySummary();
      summary = clipMiddle(reply.text.trim(), Math.floor(window / 2));
      at += piece.length;
    } catch (error) {
      const tooLong = error instanceof ModelError && error.fault.kind === "overflow";
      if (!tooLong || piece.length < 2 * MIN_PIECE_CHARS) throw error;
      pieceChars = Math.floor(piece.length / 2);
    }
  }
  host.emit({ type: "progress", text: null });
  return summary;
}

function emptySummary(): ModelError {
  const message = "The model wrote an empty summary, so the conversation was left as it was.";
  const failure = { kind: "other", message, advice: "Try again, or pick another model." } as const;
  return new ModelError({ kind: "final", status: null, retryAfterMs: null, failure });
}

function transcribe(entry: Entry): string {
  if (entry.type === "user") return `[user]\n${entry.content.map(partText).join("\n")}`;
  const said = entry.content.flatMap((part) => (part.type === "text" ? [`[agent]\n${part.text}`] : []));
  const calls = callsOf(entry.content).map(({ toolName, input }, at) => {
    const result = entry.results[at];
    const [asked, got] = [JSON.stringify(input), result?.text ?? ""].map((text) => clipMiddle(text, MAX_DETAIL_CHARS));
    return `[call ${toolName}] ${asked}\n[${result?.isError ? "error" : "result"}]\n${got}`;
  });
  return [...said, ...calls].join("\n");
}

function partText(part: UserPart): string {
  return part.type === "text" ? part.text : `[attached ${part.filename}]`;
}
