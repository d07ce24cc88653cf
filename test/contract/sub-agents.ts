import { expect } from "vitest";
import { openChat } from "@/test/support/chat";
import { DIALECTS } from "./dialects";
import { startWithAgents } from "./harness";

/** The agent starts a sub-agent on its own backend and waits for it. Nobody is asked about the session's tools. */
export async function delegation(backend: string) {
  const { app, model } = await startWithAgents(backend);
  const call = (name, input) => ({
    tools: [{ ...(backend === "builtin" ? { name } : DIALECTS[backend].mcp("wheelhouse", name)), input }],
  });
  model.reply("Count the stars", call("complete_task", { summary: "SEVEN STARS" }), "Reported");
  model.reply(
    "hand it over",
    call("create_sub_session", { task_description: "Count the stars", custom_prompt: "LOOK UP" }),
    call("check_sub_progress", { wait_for: "terminal_or_attention" }),
    "Over",
  );
  const turn = await openChat(app, { backend }).say("hand it over");
  expect(turn.outcome).toEqual({ reason: "completed" });
  expect(model.requests("hand it over").at(-1).toolResults.join()).toContain("SEVEN STARS");
  const [{ raw }] = model.requests("Count the stars");
  expect(raw).toContain("LOOK UP");
  expect(raw).not.toMatch(/create_sub_session|hand it over/);
  expect(app.services.sessions.all().map(({ config }) => config.backend)).toEqual([backend, backend]);
}
