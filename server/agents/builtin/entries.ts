import type {
  LanguageModelV3ReasoningPart,
  LanguageModelV3TextPart,
  LanguageModelV3ToolCallPart,
} from "@ai-sdk/provider";
import { shortDigestOf } from "@/server/digest";
import type { PromptPart } from "../types";

/** A picture or a PDF. `data` is base64. */
interface MediaPart {
  type: "file";
  filename: string;
  mediaType: string;
  data: string;
}

export type UserPart = { type: "text"; text: string } | MediaPart;
export type ReplyPart = LanguageModelV3TextPart | LanguageModelV3ReasoningPart | LanguageModelV3ToolCallPart;

/** A file's path and the fingerprint of the text that the model last saw in it. */
export type SeenFile = [path: string, fingerprint: string];

export interface UserEntry {
  type: "user";
  content: UserPart[];
  /** Its content is never stored. */
  silent?: boolean;
  /** Only on a summary: carried over from the steps that it replaced. */
  seen?: SeenFile[];
}

export interface CallResult {
  text: string;
  isError: boolean;
  media: UserPart[];
}

/** One reply together with the results of its calls, so that no history can hold a call without a result. */
export interface StepEntry {
  type: "step";
  /**
   * Names the model, system prompt and tools of the request. Providers sign reasoning against these, so it is sent
   * again only while they are the same. Null once earlier history has been rewritten.
   */
  binding: string | null;
  content: ReplyPart[];
  /** One for each call in `content`, in order. */
  results: CallResult[];
  seen: SeenFile[];
  /** The size of the context up to and including `content`, as the provider counted it. */
  tokens: number | null;
}

export type Entry = UserEntry | StepEntry;

const MEDIA_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"];
/** In base64 this stays under the smallest request limit of any provider, 20 MB. */
export const MAX_MEDIA_BYTES = 12 * 1024 * 1024;

export function fingerprint(text: string): string {
  return shortDigestOf(text);
}

export function textPart(text: string): UserPart {
  return { type: "text", text };
}

/** Something that Wheelhouse, not a person, tells the model. */
export function reminder(text: string): UserPart {
  return textPart(`<wheelhouse-note>\n${text}\n</wheelhouse-note>`);
}

function canSend(mime: string, bytes: Uint8Array): boolean {
  return MEDIA_TYPES.includes(mime) && bytes.length <= MAX_MEDIA_BYTES;
}

export function mediaPart(filename: string, mime: string, bytes: Uint8Array): UserPart {
  if (!canSend(mime, bytes)) return textPart(`[${filename} (${mime}, ${bytes.length} bytes) cannot be shown to you.]`);
  return { type: "file", filename, mediaType: mime, data: Buffer.from(bytes).toString("base64") };
}

export function userContent(parts: PromptPart[]): UserPart[] {
  const content = parts.map((part): UserPart => {
    switch (part.type) {
      case "text":
        return textPart(part.text);
      case "resource":
        return textPart(`<attachment name=${JSON.stringify(part.path ?? part.name)}>\n${part.text}\n</attachment>`);
      case "link":
        return textPart(`[Attached by reference: ${part.path} (${part.mime}, ${part.size} bytes)]`);
      default:
        return mediaPart(part.name, part.mime, part.bytes);
    }
  });
  // Providers refuse a blank block.
  const filled = content.filter((part) => part.type !== "text" || part.text.trim());
  return filled.length > 0 ? filled : [textPart("(empty message)")];
}

/** The entry as it may be stored or summarized. */
export function withoutSilence(entry: Entry): Entry {
  if (entry.type !== "user" || !entry.silent) return entry;
  return { type: "user", content: [textPart("[A message that was not kept.]")] };
}

export function isSummary(entry: Entry): boolean {
  return entry.type === "user" && entry.seen !== undefined;
}

export function callsOf(content: ReplyPart[]): LanguageModelV3ToolCallPart[] {
  return content.filter((part) => part.type === "tool-call");
}

export function partsOf(entry: Entry): UserPart[] {
  return entry.type === "user" ? entry.content : entry.results.flatMap((result) => result.media);
}
