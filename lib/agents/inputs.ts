import { z } from "zod";

const line = z
  .string()
  .max(4096)
  .regex(/^[^\0]*$/, "must not hold a NUL character");

export const agentIdSchema = z
  .string()
  .regex(/^[a-z0-9][a-z0-9-]{0,39}$/, "must be 1 to 40 small letters, digits or -");

/** What a person may set for one agent. A custom agent needs `name` and `command`. */
export const agentOptionsSchema = z.object({
  name: line.trim().max(60).default(""),
  /** Empty to use the installed agent. */
  command: line.trim().default(""),
  /** Empty to use the usual ones. */
  args: z.array(line).max(100).default([]),
  /** Null keeps the stored value of that variable. */
  env: z.record(z.string().regex(/^[A-Za-z_]\w*$/, "is not a variable name"), line.nullable()).default({}),
});
export type AgentOptions = z.infer<typeof agentOptionsSchema>;

export const nodePathSchema = line.trim();
