import { attachmentLabel, uniqueAttachments } from "@/lib/attachments";
import { AppError } from "@/lib/errors";
import { findMentions, unmarkMentions } from "@/lib/mentions";
import type { Attachment } from "@/lib/session/inputs";
import { MAX_ATTACHMENTS } from "@/lib/session/limits";
import type { UserMessage } from "@/lib/session/types";
import type { PromptPart } from "@/server/agents/types";
import type { Files } from "@/server/runner/types";
import { AttachmentLoader, type LoaderDeps } from "./attachment-loader";
import type { BuiltPrompt } from "./types";

/** A pasted log can hold any number of `@`s. Those past this many distinct ones go as typed. */
const MAX_MENTION_LOOKUPS = 1000;

type Draft = Pick<UserMessage, "text" | "attachments" | "author">;

export async function buildPrompt(deps: LoaderDeps, workspaceId: string, sent: UserMessage[]): Promise<BuiltPrompt> {
  const { files } = deps.workspaces.runner(workspaceId);
  const messages = await Promise.all(sent.map((message) => resolveMentions(files, message)));
  const attachments = uniqueAttachments(messages.flatMap((message) => message.attachments));

  const loader = new AttachmentLoader(deps, workspaceId);
  const loaded = new Map<Attachment, PromptPart | null>();
  // Uploads go last, so that a file that was also uploaded is sent with its path.
  for (const attachment of attachments.toSorted((a, b) => Number(a.kind === "upload") - Number(b.kind === "upload"))) {
    loaded.set(attachment, await loader.load(attachment));
  }

  const text = mergeTexts(messages);
  const parts = attachments.flatMap((attachment) => loaded.get(attachment) ?? []);
  return { parts: text.trim() ? [{ type: "text", text }, ...parts] : parts, warnings: loader.warnings };
}

/** One message goes as typed. In a merge, each says whose it is if that differs, and which attachments were its own. */
function mergeTexts(messages: Draft[]): string {
  const manyAuthors = new Set(messages.map(({ author }) => author.id)).size > 1;
  const blocks = messages.map(({ text, attachments, author }) => {
    const names = messages.length > 1 ? attachments.map(attachmentLabel).join(", ") : "";
    return [manyAuthors && `From ${author.name}:`, text, names && `(Attached: ${names})`].filter(Boolean).join("\n");
  });
  return blocks.join("\n\n");
}

/** Attaches what the text mentions. The `@` is dropped, since some agents would read the file a second time. */
async function resolveMentions(files: Files, message: Draft): Promise<Draft> {
  const kinds = new Map<string, "file" | "folder" | null>();
  const mentioned = new Map<string, Attachment>();
  for (const { readings } of findMentions(message.text)) {
    if (kinds.size >= MAX_MENTION_LOOKUPS || mentioned.size >= MAX_ATTACHMENTS) break;
    for (const { path } of readings) {
      if (!kinds.has(path)) kinds.set(path, await kindOf(files, path));
      const kind = kinds.get(path);
      if (!kind) continue;
      mentioned.set(path, { kind, path: withoutFinalSlash(path) });
      break;
    }
  }
  // `@test` may as well be a decorator that shares its name with a folder, so it keeps its `@`.
  const isSurelyPath = (path: string) => mentioned.has(path) && (kinds.get(path) === "file" || path.includes("/"));
  return {
    author: message.author,
    text: unmarkMentions(message.text, isSurelyPath),
    attachments: uniqueAttachments([...message.attachments, ...mentioned.values()]),
  };
}

async function kindOf(files: Files, path: string): Promise<"file" | "folder" | null> {
  if (path.startsWith("/")) return null;
  try {
    return (await files.stat(withoutFinalSlash(path)))?.kind ?? null;
  } catch (error) {
    // The runner refuses what cannot be a path in this workspace, which makes it ordinary text.
    if (error instanceof AppError) return null;
    throw error;
  }
}

function withoutFinalSlash(path: string): string {
  return path.replace(/\/$/, "");
}
