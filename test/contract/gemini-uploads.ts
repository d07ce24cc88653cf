import { readdirSync } from "node:fs";
import { expect, onTestFailed, onTestFinished } from "vitest";
import { agentEnv, installAgents } from "@/test/agents/setup";
import { openChat } from "@/test/support/chat";
import { type ModelRequest, startModel } from "@/test/support/model";
import { startServer } from "@/test/support/process";
import { count, PDF_START, PNG_START, uploadSamples } from "./harness";

/** Gemini's own tool reads the copies, which git never sees and which a killed server removes at its next start. */
export async function geminiUploads() {
  const model = await startModel();
  const server = await startServer({ git: true, files: { "a.txt": "a" }, env: agentEnv(model) });
  onTestFinished(() => server.dispose().finally(model.stop));
  installAgents(server);
  const chat = openChat(server, { backend: "gemini" });
  onTestFailed(() => console.log(JSON.stringify(chat.state?.turns), server.output()));
  const copies = () => readdirSync(server.folder).filter((name) => name.startsWith(".wheelhouse-uploads-"));
  const readCopies = ({ prompt }: ModelRequest) => ({
    tools: prompt.match(/\.wheelhouse-uploads-.*/g)!.map((file_path) => ({ name: "read_file", input: { file_path } })),
  });
  const [first, second] = [model.hold(), model.hold()];
  model.reply("read them", readCopies, { text: "Reading. ", hold: first, rest: "Done." });
  model.reply("once more", { text: "Again. ", hold: second, rest: "Done." });
  const tooLongToAttach = await server.fetch(`/api/workspaces/${server.workspaceId}/uploads?name=long.log`, {
    method: "POST",
    body: `FIRST-LOG-LINE\n${"more\n".repeat(50_000)}`,
  });
  const attachments = [...(await uploadSamples(server)), await tooLongToAttach.json()];

  const reading = await chat.send("read them", { attachments });
  await first.reached;
  const { raw } = model.requests().at(-1)!;
  expect([count(raw, PNG_START), count(raw, PDF_START), count(raw, "FIRST-LOG-LINE")]).toEqual([2, 2, 1]);
  expect(copies()).toHaveLength(1);
  expect(server.git("status", "--porcelain")).toBe("");
  first.release();
  expect((await chat.ended(reading)).changes?.total).toBe(0);
  expect(copies()).toEqual([]);

  await chat.send("once more", { attachments });
  await second.reached;
  await server.kill();
  expect(copies()).toHaveLength(1);
  expect(server.git("status", "--porcelain")).toBe("");
  await server.restart();
  await expect.poll(copies).toEqual([]);
  expect(server.git("status", "--porcelain", "--ignored")).toBe("");
}
