import { z } from "zod";
import { modeSchema } from "@/lib/session/inputs";

const MAX_NODES = 50;
const MAX_TEXT_CHARS = 100_000;

const name = z.string().trim().min(1).max(100);
const prompt = z.string().max(MAX_TEXT_CHARS).regex(/\S/, "must not be blank");
const nodeId = z
  .string()
  .regex(/^[a-z][a-z0-9_]{0,23}$/, "A node's name is up to 24 small letters, digits and _, starting with a letter.");

const node = { id: nodeId, after: z.array(nodeId).max(MAX_NODES).default([]) };
const rejecting = {
  enable_reject_upstream: z.boolean().default(false),
  max_reject_count: z.number().int().min(1).max(20).default(3),
};
const agent = { agent_type: z.string().default("main"), mode: modeSchema.default("ask") };

export const nodeSchema = z.discriminatedUnion("type", [
  z.strictObject({
    ...node,
    ...agent,
    ...rejecting,
    type: z.literal("agent"),
    first_message: prompt,
    enable_complete_node_task: z.boolean().default(true),
    visibility: z.enum(["visible", "hidden", "silent"]).default("visible"),
  }),
  z.strictObject({ ...node, type: z.literal("approval"), question: prompt }),
  z.strictObject({
    ...node,
    ...rejecting,
    type: z.literal("script"),
    command: prompt,
    timeout_minutes: z.number().positive().max(1440).default(30),
  }),
]);
export type WorkflowNode = z.infer<typeof nodeSchema>;

export const workflowSchema = z.strictObject({
  kind: z.literal("workflow"),
  name,
  nodes: z.array(nodeSchema).min(1).max(MAX_NODES),
});
export type Workflow = z.infer<typeof workflowSchema>;

export const timingSchema = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("cron"),
    expr: z.string().trim().max(200),
    timezone: z.string().trim().max(100).default("UTC"),
  }),
  z.strictObject({ kind: z.literal("interval"), every_minutes: z.number().min(1).max(527_040) }),
  z.strictObject({ kind: z.literal("once"), at: z.iso.datetime({ offset: true }) }),
]);
export type Timing = z.infer<typeof timingSchema>;

export const scheduleSchema = z.strictObject({
  ...agent,
  kind: z.literal("schedule"),
  name,
  prompt,
  timing: timingSchema,
  enabled: z.boolean().default(true),
  visibility: z.enum(["hidden", "silent"]).default("hidden"),
});
export type Schedule = z.infer<typeof scheduleSchema>;

export const planSchema = z.discriminatedUnion("kind", [workflowSchema, scheduleSchema]);
export type Plan = Workflow | Schedule;
