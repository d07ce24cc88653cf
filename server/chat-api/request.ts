import { z } from "zod";
import { overridesSchema } from "@/lib/agent-types/overrides";
import { idSchema, messageTextSchema } from "@/lib/session/inputs";
import { MAX_ATTACHMENTS } from "@/lib/session/limits";

/** They travel as one attachment, with room left for its markup. */
const MAX_DATA_SOURCE_CHARS = 900_000;

/** Clients of the same API elsewhere send "" for an id that they do not have. */
export const optionalId = z.union([z.literal(""), idSchema], "must be 1 to 64 letters, digits, - or _").nullish();

/** The `base64` command breaks its lines. */
const wrappedBase64 = z
  .string()
  .transform((text) => text.replace(/\s+/g, ""))
  .pipe(z.base64());

const sourceSchema = z.discriminatedUnion("source_type", [
  z.strictObject({ source_type: z.literal("FilePath"), data: z.strictObject({ path: z.string() }) }),
  z.strictObject({
    source_type: z.literal("Base64"),
    data: z.strictObject({ data: wrappedBase64, mime_type: z.string() }),
  }),
  z.strictObject({ source_type: z.literal("Url"), data: z.strictObject({ url: z.url() }) }),
]);

const attachmentSchema = z.strictObject({
  type: z.enum(["Text", "Image", "Audio", "Document"]),
  // Not strict: a picture's dimensions, a duration and a size may come along, and the file itself says the same.
  content: z.object({
    id: z.string().nullish(),
    source: sourceSchema,
    mime_type: z.string().nullish(),
    filename: z.string().nullish(),
    description: z.string().max(10_000).nullish(),
  }),
});
export type ChatAttachment = z.infer<typeof attachmentSchema>;

export const chatRequestSchema = overridesSchema.extend({
  prompt: messageTextSchema.regex(/\S/, "must not be blank"),
  project_id: optionalId.describe("The default is the folder given at start. An unknown id makes a new workspace."),
  session_id: optionalId.describe("The default is the project's last session."),
  new_session: z.boolean().nullish(),
  request_id: z.string().max(200).nullish().describe("A repeated id runs once."),
  visibility: z.enum(["visible", "hidden", "silent"]).nullish(),
  attachments: z.array(attachmentSchema).max(MAX_ATTACHMENTS).nullish(),
  data_source_attachments: z
    .array(z.string().max(100_000))
    .max(MAX_ATTACHMENTS)
    .refine(
      (sources) => sources.join("").length <= MAX_DATA_SOURCE_CHARS,
      "must hold at most 900,000 characters in all",
    )
    .nullish(),
});
export type ChatRequest = z.infer<typeof chatRequestSchema>;

export const chatReplySchema = z.object({ project_id: z.string(), session_id: z.string(), request_id: z.string() });
export type ChatReply = z.infer<typeof chatReplySchema>;

export const delegationSchema = z.object({
  pending: z
    .array(z.object({ session_id: z.string(), turn_id: z.string() }))
    .describe("The sub-agents that are at work, or whose report is on its way."),
  next_turn_id: z.string().nullable().describe("The first turn after `after` that a sub-agent's message started."),
});
export type Delegation = z.infer<typeof delegationSchema>;
