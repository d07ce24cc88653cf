import { expect, test } from "vitest";
import { startApi } from "./support";

test("sections are added, changed, renamed and deleted one by one, and edits made at once all count", async () => {
  const { call, run } = await startApi();
  const edit = async (method, path, body?) => {
    const answer = await call(method, `/api/prompt-sections${path}`, body);
    expect(answer, answer.message).toMatchObject({ success: true });
  };
  const system = async () => (await run({ new_session: true })).request.system;

  await Promise.all([
    edit("POST", "", { name: "team", order: 1, content: "Team {{team}}." }),
    edit("POST", "", { name: "tone", order: 2, content: "Be dry." }),
    edit("PUT", "/template-variables", { template_variables: [{ key: "team", default: "Blue" }] }),
  ]);
  expect(await system()).toMatch(/^Team Blue\.\n\nBe dry\.\n\nYou are the coding agent/);

  await edit("PUT", "/team", { order: 3 });
  await edit("POST", "/tone/rename", { new_name: "voice" });
  await edit("DELETE", "/identity");
  await edit("POST", "/reload");
  expect(await system()).toMatch(/^Be dry\.\n\nTeam Blue\.\n\n# How to work/);
  expect((await call("GET", "/api/prompt-sections")).sections).toContainEqual({
    name: "voice",
    order: 2,
    content: "Be dry.",
  });

  await call("PUT", "/api/prompt-templates/own", {});
  await edit("PUT", "?prompt_type=own", { sections: [{ name: "only", content: "One." }] });
  expect((await call("GET", "/api/prompt-sections/config?prompt_type=own")).config.sections).toEqual([
    { name: "only", content: "One." },
  ]);

  for (const [method, path, body, status] of [
    ["POST", "", { name: "team", content: "Again" }, 400],
    ["POST", "/voice/rename", { new_name: "team" }, 400],
    ["PUT", "/tone", { content: "Gone" }, 404],
    ["POST", "?prompt_type=none", { name: "a" }, 404],
  ]) {
    expect(await call(method, `/api/prompt-sections${path}`, body)).toMatchObject({ status });
  }
  expect(await system()).toMatch(/^Be dry\.\n\nTeam Blue\./);
});

test("a type's groups are set by a route of their own, and a null model parameter is not set", async () => {
  const { call } = await startApi();
  const path = "/api/agent-definitions/coder";
  await call("PUT", path, { model_params: { temperature: 0.5, thinking_budget: null } });
  await call("PUT", `${path}/visibility`, { visible_rule_group_ids: [] });
  const { coder } = (await call("GET", "/api/agent-definitions/config")).config.agents;
  expect([coder.model_params, coder.visible_rule_group_ids, coder.visible_skill_group_ids]).toEqual([
    { temperature: 0.5 },
    [],
    null,
  ]);
  expect(await call("PUT", `${path}/visibility`, {})).toMatchObject({ status: 400 });
  expect(await call("PUT", `${path}x/visibility`, { visible_rule_group_ids: [] })).toMatchObject({ status: 404 });
});
