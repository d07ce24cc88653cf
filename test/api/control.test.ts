import { expect, onTestFinished, test, vi } from "vitest";
import { startApi } from "./support";

const IDLE_MS = 10 * 60_000;

test("a script sets the models and tools of a live agent, and has it summarize", async () => {
  const { model, run, call } = await startApi({ env: { WHEELHOUSE_SMALL_MODEL: "anthropic:small" } });
  const { project_id } = await run({ prompt: "remember teal" });
  await expect.poll(() => model.titleRequests()[0]?.model, { timeout: 25_000 }).toBe("small");

  await call("POST", "/api/agent-definitions", { agent_type: "reader", tools: ["read_file"] });
  const config = { agent_type: "reader", model_provider: { id: "anthropic", default_model: "larger" } };
  const { request, events } = await run(config);
  expect(request).toMatchObject({
    model: "larger",
    tools: ["read_file"],
    raw: expect.stringContaining("remember teal"),
  });
  expect((await call("GET", `/agent/status/${project_id}`)).data).toMatchObject({
    model: "anthropic:larger",
    queued: 0,
  });
  expect(events.find(({ subType }) => subType === "available_commands_update").data).toMatchObject({
    sessionUpdate: "available_commands_update",
    availableCommands: [{ name: "compact" }],
  });

  model.reply(({ tools }) => tools.length === 0, "A colour was named.");
  expect((await run({ ...config, prompt: "/compact" })).end.subType).toBe("end_turn");
  const { raw } = (await run(config)).request;
  expect(raw).toContain("A colour was named.");
  expect(raw).not.toContain("remember teal");
});

test("an idle agent is released, and the next message resumes it with its context", async () => {
  const { run, call } = await startApi();
  const timers = vi.spyOn(globalThis, "setTimeout");
  onTestFinished(() => timers.mockRestore());
  const { project_id } = await run({ prompt: "remember teal" });
  const isAlive = async () => (await call("GET", `/agent/status/${project_id}`)).data.is_alive;
  expect(await isAlive()).toBe(true);

  const [expire] = timers.mock.calls.findLast(([, delay]) => delay === IDLE_MS);
  expire();
  expect(await isAlive()).toBe(false);

  const { request } = await run({ prompt: "which colour?" });
  expect(request.messages.map(({ text }) => text)).toEqual(["remember teal", "Noted.", "which colour?"]);
  expect(await isAlive()).toBe(true);
});
