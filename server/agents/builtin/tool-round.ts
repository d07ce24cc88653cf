import type { LanguageModelV3ToolCall } from "@ai-sdk/provider";
import { AppError, messageOf } from "@/lib/errors";
import { oneLine } from "@/lib/text/clip";
import { abortable, within } from "@/lib/waiting";
import type { AgentHost } from "../types";
import type { CallResult, SeenFile } from "./entries";
import type { Sightings } from "./sightings";
import type { Tool, ToolContext, ToolResult } from "./tools/types";

const MAX_PARALLEL_CALLS = 8;
/** After Stop, a write that is under way gets this long to report what it did. */
const SETTLE_MS = 1_000;
const NOT_RUN = "Not run: the turn was stopped.";
const STOPPED = "Stopped before it finished. It may have had some effect.";

export interface Call {
  cardId: string;
  toolName: string;
  /** As the model wrote it. */
  raw: string;
  /** Null if that is not a JSON object. */
  input: object | null;
}

export interface RoundSetup {
  tools: Map<string, Tool>;
  host: AgentHost;
  context: Omit<ToolContext, "host" | "permit" | "show" | "saw" | "hasSeen" | "believed">;
  sightings: Sightings;
}

export function parseCall({ toolName, input: raw }: LanguageModelV3ToolCall, cardId: string): Call {
  try {
    const input: unknown = JSON.parse(raw.trim() || "{}");
    return { cardId, toolName, raw, input: typeof input === "object" && !Array.isArray(input) ? input : null };
  } catch {
    return { cardId, toolName, raw, input: null };
  }
}

/**
 * Runs a reply's calls in order, except that neighbours which change nothing run together.
 * Never rejects: every call gets a result, whatever happens.
 */
export async function runRound(calls: Call[], setup: RoundSetup): Promise<{ results: CallResult[]; seen: SeenFile[] }> {
  const seen: SeenFile[] = [];
  const results: CallResult[] = [];
  const isParallel = (call: Call | undefined): boolean => !!call && !!setup.tools.get(call.toolName)?.parallel;
  while (results.length < calls.length) {
    const start = results.length;
    let end = start + 1;
    while (isParallel(calls[start]) && isParallel(calls[end]) && end - start < MAX_PARALLEL_CALLS) end++;
    results.push(...(await Promise.all(calls.slice(start, end).map((call) => runCall(call, setup, seen)))));
  }
  return { results, seen };
}

async function runCall(call: Call, setup: RoundSetup, seen: SeenFile[]): Promise<CallResult> {
  const { host, context } = setup;
  const { signal } = context;
  const show: ToolContext["show"] = (update) => host.emit({ type: "tool", call: { ...update, id: call.cardId } });
  const cancelled = (text: string): CallResult => {
    show({ status: "cancelled" });
    return { text, isError: true, media: [] };
  };
  const tool = setup.tools.get(call.toolName);
  const card = { title: call.toolName, kind: tool?.kind ?? "other", input: call.raw } as const;
  if (signal.aborted) {
    show(card);
    return cancelled(NOT_RUN);
  }

  let waitingForPermission = false;
  async function execute(): Promise<ToolResult | string> {
    if (!tool) {
      const known = [...setup.tools.keys()].join(", ") || "none";
      throw new AppError("not_found", `There is no tool named ${call.toolName}. Your tools are: ${known}.`);
    }
    if (!call.input) {
      const advice = "If your reply was cut off, send less at a time.";
      throw new AppError("bad_request", `The arguments for ${tool.name} are not a valid JSON object. ${advice}`);
    }
    const prepared = tool.prepare(call.input);
    const title = oneLine(prepared.title);
    Object.assign(card, { title });
    show({ ...card, status: "running" });
    return prepared.run({
      ...context,
      host,
      show,
      async permit(action, changes) {
        waitingForPermission = true;
        const verdict = await host.requestPermission({ toolCallId: call.cardId, title, action, changes });
        if (verdict.allowed && action.type !== "read" && action.type !== "fetch") await host.checkpointed();
        signal.throwIfAborted();
        waitingForPermission = false;
        if (!verdict.allowed) {
          throw new AppError("forbidden", `Denied: ${verdict.reason}\nDo not try to get the same done another way.`);
        }
      },
      saw: (path, text) => void seen.push(setup.sightings.add(path, text)),
      hasSeen: (path) => setup.sightings.has(path),
      believed: (path, text) => setup.sightings.believed(path, text),
    });
  }

  let outcome: ToolResult | undefined;
  const work = execute().then(
    (result) => {
      outcome = typeof result === "string" ? { text: result } : result;
    },
    (error: unknown) => {
      if (!signal.aborted) outcome = { text: messageOf(error), isError: true };
    },
  );
  await abortable(work, signal).catch(() => (tool?.parallel ? undefined : within(SETTLE_MS, work)));
  if (!outcome) return cancelled(waitingForPermission ? NOT_RUN : STOPPED);

  const { text, isError = false, media = [] } = outcome;
  show({ ...card, status: isError ? "failed" : "completed", output: text });
  const clipped = await context.outputs.clip(text, context.maxChars).catch(messageOf);
  return { text: clipped || "(No output.)", isError, media };
}
