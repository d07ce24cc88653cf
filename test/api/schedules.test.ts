import { expect, test } from "vitest";
import { startApi } from "./support";

const nightly = { name: "Nightly", prompt: "check the build", schedule: { kind: "cron", expr: "0 3 1 1 *" } };

test("a script makes, changes, runs and deletes a schedule, which survives a restart", async () => {
  const { app, model, call } = await startApi();
  model.reply("check the build", "All green.");
  const { job } = await call("POST", "/api/cron/jobs", { ...nightly, mode: "plan" });
  expect(job).toMatchObject({
    agent_type: "researcher",
    enabled: true,
    schedule: { timezone: "UTC" },
    last_status: null,
  });
  expect(job.next_run_at).toMatch(/-01-01T03:00:00.000Z$/);
  expect(await call("GET", "/api/cron/status")).toMatchObject({ total: 1, enabled: 1, next_run_at: job.next_run_at });

  const path = `/api/cron/jobs/${job.id}`;
  await call("PUT", path, { enabled: false });
  await app.restart();
  expect((await call("GET", "/api/cron/jobs")).jobs).toEqual([{ ...job, enabled: false, next_run_at: null }]);

  const { run_id } = await call("POST", `${path}/run`);
  await expect.poll(async () => (await call("GET", path)).job.last_status, { timeout: 25_000 }).toBe("succeeded");
  const { runs } = await call("GET", `/api/cron/output/${job.id}`);
  expect(runs).toMatchObject([{ run_id, note: "All green." }]);
  expect((await call("GET", `/api/sessions/${runs[0].session_id}/messages`)).data.messages).toMatchObject([
    { text: "check the build", visibility: "hidden" },
    { text: "All green." },
  ]);

  expect(await call("DELETE", path)).toMatchObject({ success: true });
  expect(await call("GET", path)).toMatchObject({ status: 404 });
});

test("a bad schedule is refused by name, and a project's routes reach only its own schedules", async () => {
  const { app, call, run } = await startApi();
  for (const [change, named] of [
    [{ schedule: { kind: "cron", expr: "often" } }, "often"],
    [{ schedule: { kind: "once", at: "2020-01-01T00:00:00Z" } }, "past"],
    [{ agent_type: "nobody" }, "nobody"],
    [{ repeat: 3 }, "repeat"],
  ]) {
    expect(await call("POST", "/api/cron/jobs", { ...nightly, ...change })).toMatchObject({
      status: 400,
      message: expect.stringContaining(named),
    });
  }
  expect(await call("POST", "/api/cron/jobs", { ...nightly, project_id: "other" })).toMatchObject({ status: 404 });

  await run({ project_id: "other" });
  const { job } = await call("POST", "/api/cron/jobs", { ...nightly, project_id: "other" });
  const workflow = await app.api.automations.save.mutate({
    workspaceId: app.workspaceId,
    plan: { kind: "workflow", name: "Flow", nodes: [{ id: "a", type: "script", command: "true" }] },
  });
  for (const id of [job.id, workflow])
    expect(await call("DELETE", `/api/cron/jobs/${id}`)).toMatchObject({ status: 404 });
  expect((await call("GET", "/api/cron/jobs")).jobs).toEqual([]);
  expect((await call("GET", "/api/cron/jobs?project_id=other")).jobs).toEqual([job]);
});
