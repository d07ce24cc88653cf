import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startApp } from "@/test/support/app";

test("with no rules or skills there is no preamble", async () => {
  const app = await startApp({
    files: { ".wheelhouse/rules": "not a folder", ".agents/skills/README.md": "no skill" },
  });
  expect(await app.services.prompts.preamble(app.workspaceId)).toBeNull();
  expect(await app.api.guidance.list.query({ workspaceId: app.workspaceId })).toEqual([]);
});

test("rules go in full and skills by index, from the workspace and the data folder", async () => {
  const app = await startApp({
    git: true,
    files: {
      ".wheelhouse/rules/style.md": "\ufeff---\r\ngroups: web, api\r\n---  \r\nUse tabs.\r\n",
      ".wheelhouse/rules/off.md": "---\nenabled: false\n---\nNever sent.",
      ".wheelhouse/rules/broken.md": "---\ngroups: [a\n---\nNot sent either.",
      ".claude/skills/发布/SKILL.md": "---\nname: x\ndescription: Use when: shipping\n---\nTag it first.",
    },
  });
  const { api, workspaceId } = app;
  const { prompts } = app.services;
  await api.guidance.save.mutate({ kind: "rule", id: "style", fields: { body: "Use spaces." } });
  await api.guidance.save.mutate({ kind: "rule", id: "tone", fields: { body: "---\nBe brief.\n---" } });
  await api.guidance.save.mutate({
    kind: "skill",
    id: "pdf",
    fields: { description: "Fill forms", body: "Use qpdf.", groupIds: ["docs"] },
  });

  const preamble = await prompts.preamble(workspaceId);
  expect(preamble).toContain("## style\n\nUse tabs.\n\n## tone\n\n---\nBe brief.\n---\n</rules>");
  expect(preamble).toContain("- 发布 (.claude/skills/发布/SKILL.md): Use when: shipping");
  expect(preamble).toContain(`- pdf (${app.dataDir}/skills/pdf/SKILL.md): Fill forms`);
  expect(preamble).not.toMatch(/sent|spaces|qpdf|Tag it/);
  expect(await prompts.readSkill(workspaceId, "发布")).toContain("Tag it first.");
  await expect(prompts.readSkill(workspaceId, "nope")).rejects.toThrow("Known: 发布, pdf.");

  const problems = (await api.guidance.list.query({ workspaceId })).filter(({ problem }) => problem);
  expect(problems).toMatchObject([
    { id: "broken", problem: expect.stringContaining("front matter is not valid") },
    { id: "style", source: "server", problem: expect.stringContaining("has the same name") },
  ]);

  expect(await prompts.preamble(workspaceId, { ruleGroupIds: [], skillGroupIds: [] })).toBeNull();
  const filtered = await prompts.preamble(workspaceId, { ruleGroupIds: ["api"], skillGroupIds: ["default"] });
  expect(filtered.match(/style|tone|pdf|- 发布/g)).toEqual(["style", "- 发布"]);
  await expect(prompts.readSkill(workspaceId, "pdf", { skillGroupIds: ["default"] })).rejects.toThrow(
    "no skill named pdf",
  );
  expect(app.git("status", "--porcelain", "--ignored")).toBe("");
});

test("saving keeps other tools' keys, and refuses what cannot be used", async () => {
  const { api, dataDir } = await startApp();
  const skill = { kind: "skill", id: "pdf", fields: { description: "Forms", body: "Steps" } } as const;
  const path = join(dataDir, "skills/pdf/SKILL.md");
  await api.guidance.save.mutate(skill);
  writeFileSync(path, "---\nlicense: MIT\ndescription: Old\n---\nOld");
  await api.guidance.save.mutate(skill);
  expect(readFileSync(path, "utf8")).toBe("---\nname: pdf\ndescription: Forms\nlicense: MIT\n---\n\nSteps\n");
  writeFileSync(path, "---\ngroups: [a\n---\nOld");
  await api.guidance.save.mutate(skill);
  expect(readFileSync(path, "utf8")).toContain("Steps");

  await expect(api.guidance.save.mutate({ ...skill, create: true })).rejects.toThrow("already a skill named pdf");
  await expect(api.guidance.save.mutate({ ...skill, id: "../pdf" })).rejects.toThrow("A name is");
  await expect(api.guidance.save.mutate({ ...skill, fields: { body: "x" } })).rejects.toThrow("needs a description");
  const long = { description: "x", body: "界".repeat(50_000) };
  await expect(api.guidance.save.mutate({ ...skill, fields: long })).rejects.toThrow("at most 100 KB");

  await api.guidance.remove.mutate({ kind: "skill", id: "pdf" });
  expect(existsSync(join(dataDir, "skills/pdf"))).toBe(false);
});
