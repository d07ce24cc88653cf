import { z } from "zod";
import { MAX_COLS, MAX_INPUT_CHARS, MAX_ROWS, type ViewerMessage } from "@/lib/terminal/protocol";

export const terminalSize = z.object({ cols: z.int().min(2).max(MAX_COLS), rows: z.int().min(1).max(MAX_ROWS) });

export const viewerMessage: z.ZodType<ViewerMessage> = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("input"),
    data: z.string().max(MAX_INPUT_CHARS),
    encoding: z.literal("latin1").optional(),
  }),
  z.object({ type: z.literal("ack"), bytes: z.int().min(0) }),
  terminalSize.extend({ type: z.literal("resize") }),
]);
