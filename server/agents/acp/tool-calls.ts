import { isAbsolute, relative } from "node:path";
import type { ToolCallContent, ToolCallUpdate, ToolKind } from "@agentclientprotocol/sdk/unstable";
import { z } from "zod";
import { isRecord } from "@/lib/is-record";
import type { ToolStatus } from "@/lib/session/types";
import type { TextChange, ToolUpdate } from "@/server/agents/types";

/** What is known of one tool call, gathered from its updates. */
export interface Call {
  id: string;
  name: string | null;
  title: string;
  kind: ToolKind;
  input: Record<string, unknown>;
  content: ToolCallContent[];
  /** As the agent gave them. */
  paths: string[];
  meta: Record<string, unknown>;
}

const STATUSES: Record<string, ToolStatus> = {
  pending: "pending",
  in_progress: "running",
  completed: "completed",
  failed: "failed",
};

/** Agents send a call in pieces, and some never announce it first. */
export function mergeCall(known: Call | undefined, update: ToolCallUpdate): Call {
  return {
    id: update.toolCallId,
    name: update.name ?? known?.name ?? null,
    title: update.title ?? known?.title ?? "",
    kind: update.kind ?? known?.kind ?? "other",
    input: { ...known?.input, ...(isRecord(update.rawInput) && update.rawInput) },
    content: update.content ?? known?.content ?? [],
    paths: update.locations?.map(({ path }) => path) ?? known?.paths ?? [],
    meta: { ...known?.meta, ...update._meta },
  };
}

/** Relative inside the workspace, unchanged outside it. */
function displayPath(root: string, path: string): string {
  const inside = isAbsolute(path) ? relative(root, path) : path;
  return inside === ".." || inside.startsWith("../") ? path : inside;
}

export function textsOf(content: ToolCallContent[]): string[] {
  return content.flatMap((item) => (item.type === "content" && item.content.type === "text" ? item.content.text : []));
}

export function changesOf(root: string, content: ToolCallContent[]): TextChange[] {
  return content
    .filter((item) => item.type === "diff")
    .map(({ path, oldText, newText, _meta }) => ({
      path: displayPath(root, path),
      // Agents disagree on whether a new file had no text or an empty one.
      oldText: oldText || null,
      newText: _meta?.kind === "delete" ? null : newText,
    }));
}

/** The card shows output as plain text, so a fence around all of it is noise. */
function unfenced(text: string): string {
  return /^(`{3,})\w*\n([\s\S]*)\n\1\n?$/.exec(text)?.[2] ?? text;
}

const mcpOutput = z.object({ result: z.object({ content: z.array(z.object({ text: z.string().optional() })) }) });

/** The reason for a failure, or an MCP tool's result, that an agent gives in no other form. */
function rawOutputText({ rawOutput, status }: ToolCallUpdate): string | undefined {
  if (typeof rawOutput === "string") return status === "failed" ? rawOutput : undefined;
  return mcpOutput
    .safeParse(rawOutput)
    .data?.result.content.map(({ text = "" }) => text)
    .join("\n");
}

/** Only what this update says, so that it merges into the card. */
export function toToolUpdate(root: string, call: Call, update: ToolCallUpdate): ToolUpdate {
  const card: ToolUpdate = { id: call.id };
  if (update.title) card.title = update.title.replaceAll(`${root}/`, "");
  if (update.kind) card.kind = update.kind === "switch_mode" ? "other" : update.kind;
  if (update.status) card.status = STATUSES[update.status];
  if (update.rawInput && Object.keys(call.input).length > 0 && call.kind !== "edit") {
    const { command } = call.input;
    card.input = call.kind === "execute" && typeof command === "string" ? command : JSON.stringify(call.input, null, 2);
  }
  const texts = textsOf(update.content ?? []);
  const rawText = rawOutputText(update);
  if (texts.length > 0) card.output = texts.map(unfenced).join("\n");
  else if (rawText) card.output = rawText;
  const changes = changesOf(root, update.content ?? []);
  if (changes.length > 0) card.changes = changes;
  if (update.locations) {
    card.locations = update.locations
      .map(({ path, line }) => ({ path: displayPath(root, path), line: line ?? undefined }))
      .filter(({ path }) => path !== "" && !isAbsolute(path));
  }
  return card;
}
