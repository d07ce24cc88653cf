import { z } from "zod";
import { MAX_ATTACHMENTS, MAX_MESSAGE_CHARS } from "./limits";

/** Ids that clients make, so that sending the same command twice is harmless. */
export const idSchema = z.string().regex(/^[\w-]{1,64}$/, "must be 1 to 64 letters, digits, - or _");

export const modeSchema = z.enum(["ask", "accept_edits", "plan", "autonomous"]);
export type Mode = z.infer<typeof modeSchema>;

export const attachmentSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("file"), path: z.string() }),
  z.object({ kind: z.literal("folder"), path: z.string() }),
  z.object({ kind: z.literal("upload"), id: idSchema, name: z.string(), mime: z.string(), size: z.number() }),
  /** A selection, a diagnostic or terminal output. */
  z.object({ kind: z.literal("snippet"), label: z.string(), text: z.string().max(MAX_MESSAGE_CHARS) }),
]);
export type Attachment = z.infer<typeof attachmentSchema>;

export const sessionConfigSchema = z.object({
  backend: z.string().min(1),
  /** One of the backend's model ids, or null for its default. */
  model: z.string().nullable(),
  mode: modeSchema,
  agentType: z.string().optional(),
});
export interface SessionConfig extends z.infer<typeof sessionConfigSchema> {
  /** Set by the server: names the stored agent type and overrides that the session runs on. */
  recipeId?: string;
  promptVersion?: string | null;
}

export const messageTextSchema = z
  .string()
  .max(MAX_MESSAGE_CHARS, "A message holds at most 1,000,000 characters. Attach the text as a file.");

export const messageInputSchema = z.object({
  id: idSchema,
  text: messageTextSchema,
  attachments: z.array(attachmentSchema).max(MAX_ATTACHMENTS, "A message holds at most 100 attachments.").default([]),
  /** A hidden message is kept but not shown. A silent one is neither shown nor stored. */
  visibility: z.enum(["visible", "hidden", "silent"]).default("visible"),
});
export type MessageInput = z.infer<typeof messageInputSchema>;

export const answerSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.enum(["allow", "allow_always", "reject"]) }),
  /** One list of chosen or typed answers per question. */
  z.object({ kind: z.literal("reply"), answers: z.array(z.array(z.string())) }),
]);
export type Answer = z.infer<typeof answerSchema>;
