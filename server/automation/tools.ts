import { z } from "zod";
import { AppError } from "@/lib/errors";
import type { Deps } from "@/server/services";
import type { Execution } from "./execution";

const text = z.string().min(1).max(100_000);

/** The tools that a workflow node switches on for its own session. */
export function registerNodeTools(
  { sessionTools, sessions }: Deps<"sessionTools" | "sessions">,
  executionOf: (runId: string) => Execution | undefined,
): void {
  sessionTools.register({
    name: "complete_node_task",
    grantedOnly: true,
    description:
      "Hands your result to the next steps of the workflow. Call it once, as your last step. Without it, they get your last message.",
    input: z.strictObject({
      summary: text.describe("The whole result. Your other text is not passed on."),
      status: z.enum(["success", "failure"]).default("success"),
      error: text.optional(),
    }),
    async run(result, { session }) {
      await (await sessions.open(session.id)).completeTask(result);
      return "Recorded. End your turn now.";
    },
  });

  sessionTools.register({
    name: "reject_upstream",
    grantedOnly: true,
    description: "Sends an earlier step of the workflow back to do its work again. You are asked again once it has.",
    input: z.strictObject({
      reason: text.describe("What is wrong and what would put it right. This is all that step is told."),
      target_node_id: z.string().optional().describe("The default is the nearest agent step."),
    }),
    async run({ reason, target_node_id }, { session }) {
      const execution = executionOf(session.runId ?? "");
      if (!execution) throw new AppError("conflict", "This session's workflow run is over.");
      return execution.requestRejection(session.id, reason, target_node_id);
    },
  });
}
