import type { LanguageModelV3FunctionTool, LanguageModelV3Message, LanguageModelV3Prompt } from "@ai-sdk/provider";
import type { Model } from "@/server/providers/types";
import { callsOf, type Entry, fingerprint, partsOf, type ReplyPart, reminder, type StepEntry } from "./entries";
import type { Tool } from "./tools/types";

/** A generous figure for a scaled picture. A PDF is counted properly by the provider after its first request. */
const MEDIA_TOKENS = 2_000;
const BYTES_PER_TOKEN = 3.5;

/** What every request of a turn starts with. */
export interface Prefix {
  model: Model;
  system: string;
  tools: LanguageModelV3FunctionTool[];
  binding: string;
  tokens: number;
}

export function makePrefix(model: Model, system: string, offered: Tool[]): Prefix {
  const tools = offered.map(({ name, description, inputSchema }) => ({
    type: "function" as const,
    name,
    description,
    inputSchema,
  }));
  const text = JSON.stringify([model.id, model.provider.url, system, tools]);
  return { model, system, tools, binding: fingerprint(text), tokens: estimateTokens(text) };
}

/** Depends on nothing but its arguments, so each request repeats the previous one byte for byte. */
export function toPrompt(prefix: Prefix, entries: readonly Entry[]): LanguageModelV3Prompt {
  const messages = entries.flatMap((entry, at): LanguageModelV3Message[] =>
    entry.type === "user" ? [{ role: "user", content: entry.content }] : stepMessages(prefix, entry, at),
  );
  return prefix.system.trim() ? [{ role: "system", content: prefix.system }, ...messages] : messages;
}

function stepMessages(prefix: Prefix, step: StepEntry, position: number): LanguageModelV3Message[] {
  const content = step.binding === prefix.binding ? step.content : portable(step.content, position);
  if (!content.some((part) => part.type !== "reasoning")) return [];
  const messages: LanguageModelV3Message[] = [{ role: "assistant", content }];
  const calls = callsOf(content);
  if (calls.length > 0) {
    messages.push({
      role: "tool",
      content: calls.map(({ toolCallId, toolName }, at) => ({
        type: "tool-result",
        toolCallId,
        toolName,
        output: { type: step.results[at]?.isError ? "error-text" : "text", value: step.results[at]?.text ?? "" },
      })),
    });
  }
  // Chat completions cannot carry a picture in a tool result, and every format can in a user message.
  const media = partsOf(step);
  if (media.length > 0) messages.push({ role: "user", content: [reminder("Files from the calls above:"), ...media] });
  return messages;
}

/** A reply as any provider accepts it: no reasoning, no signatures, and call ids of the strictest form. */
function portable(content: ReplyPart[], position: number): ReplyPart[] {
  return content.flatMap(({ providerOptions: _, ...part }, at): ReplyPart[] => {
    if (part.type === "tool-call") return [{ ...part, toolCallId: fingerprint(`${position}.${at}`).slice(0, 9) }];
    return part.type === "text" && part.text.trim() ? [part] : [];
  });
}

/** Counts bytes, not characters, since other scripts take more tokens for each character. */
export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

function resultTokens(entry: Entry): number {
  const texts = entry.type === "step" ? entry.results.map((result) => result.text) : [];
  const parts = partsOf(entry).map((part) => (part.type === "text" ? estimateTokens(part.text) : MEDIA_TOKENS));
  return [...texts.map(estimateTokens), ...parts].reduce((sum, tokens) => sum + tokens, 0);
}

export function entryTokens(entry: Entry): number {
  if (entry.type === "user") return resultTokens(entry);
  const said = entry.content.map((part) => (part.type === "tool-call" ? JSON.stringify(part.input) : part.text));
  return estimateTokens(said.join("")) + resultTokens(entry);
}

/** The size of the next request: the provider's last count, and an estimate of what came since. */
export function contextTokens(prefix: Prefix, entries: readonly Entry[]): number {
  const at = entries.findLastIndex((entry) => entry.type === "step" && entry.tokens !== null);
  const counted = entries[at];
  const base = counted?.type === "step" ? (counted.tokens ?? 0) + resultTokens(counted) : prefix.tokens;
  return entries.slice(at + 1).reduce((sum, entry) => sum + entryTokens(entry), base);
}

/** For steps whose preceding history has changed. */
export function unbound(entry: Entry): Entry {
  return entry.type === "step" ? { ...entry, binding: null, tokens: null } : entry;
}
