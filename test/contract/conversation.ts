import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { nanoid } from "nanoid";
import { expect, onTestFailed } from "vitest";
import releases from "@/config/backends.json";
import { openEditor } from "@/test/documents/editors";
import { openChat, replyOf } from "@/test/support/chat";
import { packageRoot } from "@/test/support/workspace";
import { DIALECTS } from "./dialects";
import {
  count,
  documented,
  historyOf,
  noticesOf,
  PDF_START,
  PNG_START,
  startWithAgents,
  uploadSamples,
  yesNo,
} from "./harness";
import { keepsSecrets } from "./secrets";

/** One long conversation, since an agent takes seconds to start. */
export async function wholeConversation(backend: string) {
  const dialect = DIALECTS[backend]!;
  const { model, app } = await startWithAgents(backend, { files: { "notes.txt": "NOTES-CONTENT\n" } });
  const docs = documented(backend);
  const chat = openChat(app, { backend });
  const { sessionId } = chat;
  // A wait that never ends says nothing by itself.
  onTestFailed(() => console.log(JSON.stringify(chat.state?.turns.at(-1)), model.requests().at(-1)?.toolResults));
  const configure = (config) => app.api.sessions.configure.mutate({ sessionId, config });
  const lastRequest = () => model.requests().at(-1)!;
  const exists = (path: string) => existsSync(join(app.folder, path));
  const sayOk = async (text: string, extra = {}) => {
    const turn = await chat.say(text, extra);
    expect(turn.outcome, text).toEqual({ reason: "completed" });
    return turn;
  };
  await app.api.guidance.save.mutate({
    kind: "rule",
    id: "style",
    create: true,
    fields: { body: "RULE-CONTENT" },
  });
  await app.api.mcp.save.mutate({
    name: "env",
    transport: { type: "stdio", command: "node", args: [join(packageRoot, "examples/mcp-env-info/server.js")] },
  });

  // The rules and a file that is referenced three ways arrive once, and the reply streams.
  const firstHold = model.hold();
  model.reply("first-message", {
    reasoning: "Thinking it over",
    text: "Opening words. ",
    hold: firstHold,
    rest: "Closing words.",
  });
  const file = { kind: "file" as const, path: "notes.txt" };
  const first = await chat.send("first-message about @notes.txt", {
    attachments: [file, { ...file, path: "./notes.txt" }],
  });
  await chat.until(({ turns }) => replyOf(turns[0]!).includes("Opening") || turns[0]!.outcome);
  expect(chat.state!.turns[0]!.outcome).toBeNull();
  const opening = await model.waitForRequest("first-message");
  expect(count(opening.raw, "NOTES-CONTENT")).toBe(1);
  expect(count(opening.raw, "RULE-CONTENT")).toBe(1);
  expect(opening.prompt).toContain("first-message about notes.txt");

  // What is sent meanwhile arrives once, as one message.
  await chat.send("queued-one");
  const queued = await chat.send("queued-two");
  firstHold.release();
  const firstTurn = await chat.ended(first);
  expect(replyOf(firstTurn)).toBe("Opening words. Closing words.");
  expect(firstTurn.parts).toContainEqual(
    expect.objectContaining({ type: "thought", text: expect.stringMatching(/^\s*Thinking it over$/) }),
  );
  expect((await chat.ended(queued)).messages).toHaveLength(2);
  const [merged, ...repeats] = model.requests("queued-one");
  expect(repeats).toEqual([]);
  expect(merged!.prompt).toMatch(/queued-one[\s\S]*queued-two/);
  expect(merged!.prompt).not.toContain("RULE-CONTENT");
  expect(count(merged!.raw, "RULE-CONTENT")).toBe(1);
  expect(chat.state!.head.contextWindow?.size).toBeGreaterThan(0);
  expect(chat.state!.head.title).not.toContain("RULE-CONTENT");
  expect(yesNo(firstTurn.usage?.inputTokens)).toBe(docs["Token counts"]);
  expect(yesNo(firstTurn.usage?.costUsd)).toBe(docs.Cost);

  // A missing file is an error. A write then waits for approval, and creates its folders.
  const target = join(app.folder, "new/dir/a.txt");
  model.reply("read-missing", { tools: [dialect.read(target)] }, "Not there");
  await sayOk("read-missing");
  expect(lastRequest().toolResults.join()).toMatch(/not exist|not found|no (such )?file/i);
  model.reply("write-approved", { tools: [dialect.write(target, "héllo 界🙂\n")] }, "Written");
  const writing = await chat.send("write-approved");
  expect(await chat.request()).toMatchObject({ diffs: [{ path: "new/dir/a.txt", change: "create" }] });
  expect(exists("new")).toBe(false);
  await chat.answer("allow");
  const written = await chat.ended(writing);
  expect(app.read("new/dir/a.txt")).toBe("héllo 界🙂\n");
  expect(written.parts.filter((part) => part.type === "tool")).toMatchObject([
    { kind: "edit", status: "completed", diffs: [{ path: "new/dir/a.txt", added: 1 }] },
  ]);

  model.reply("write-rejected", { tools: [dialect.write(join(app.folder, "no.txt"), "no\n")] }, "Left alone");
  const rejected = await chat.send("write-rejected");
  await chat.answer("reject");
  const afterRefusal = await chat.ended(rejected);
  expect(afterRefusal.outcome).toEqual({ reason: "completed" });
  expect(yesNo(replyOf(afterRefusal) === "Left alone")).toBe(docs["Carries on after a refused call"]);
  expect(exists("no.txt")).toBe(false);

  // An MCP tool is asked for by the name that the guard knows.
  model.reply("use-mcp", { tools: [dialect.mcp("env", "get_env_info")] }, "Seen");
  const usingMcp = await chat.send("use-mcp");
  expect(JSON.stringify(await chat.answer("allow"))).toContain("mcp__env__get_env_info");
  const [mcpCall] = (await chat.ended(usingMcp)).parts.filter((part) => part.type === "tool");
  expect(mcpCall!.output?.text).toContain(process.versions.node);
  expect(lastRequest().toolResults.join()).toContain(process.versions.node);

  expect(yesNo(dialect.question)).toBe(docs["Questions to you"]);
  if (dialect.question) {
    model.reply("ask-me", { tools: [dialect.question] }, "Thanks");
    const asking = await chat.send("ask-me");
    const request = await chat.request();
    expect(request).toMatchObject({ questions: [{ prompt: "Which colour?", options: ["Red", "Blue"] }] });
    const answer = { kind: "reply" as const, answers: [["Turquoise"]] };
    await app.api.sessions.answer.mutate({ sessionId, requestId: request.id, answer });
    await chat.ended(asking);
    expect(lastRequest().toolResults.join()).toContain("Turquoise");
  }

  // Plan mode refuses a write. A denied command does not run even in autonomous mode, where others do.
  await configure({ mode: "plan" });
  model.reply("only-plan", { tools: [dialect.write(join(app.folder, "no.txt"), "no\n")] }, "The plan");
  await sayOk("only-plan");
  expect(exists("no.txt")).toBe(false);
  await configure({ mode: "autonomous" });
  const pnpmLog = join(app.base, "pnpm.log");
  writeFileSync(
    join(app.base, "bin/pnpm"),
    `#!/bin/sh\necho "$1" >> ${pnpmLog}\ntouch new/installed\necho "ran $1 with [$NODE_ENV$WHEELHOUSE_TOKEN]"`,
    { mode: 0o755 },
  );
  model.reply("run-publish", { tools: [dialect.shell("pnpm publish")] }, "Refused");
  model.reply("run-install", { tools: [dialect.shell("pnpm install")] }, "Installed");
  expect(noticesOf(await sayOk("run-publish"))).toMatch(/publish/i);
  const installed = await sayOk("run-install");
  expect(readFileSync(pnpmLog, "utf8")).toBe("install\n");
  expect(lastRequest().toolResults.join()).toContain("ran install with []");
  expect(installed.parts.find((part) => part.type === "tool")?.output?.text).toContain("ran install");
  expect(installed.changes?.files).toMatchObject([{ path: "new/installed", change: "create" }]);

  // An edit changes one line, and where the manual says so, no other byte. Unsaved typing on the next one stays.
  const windowsFile = join(app.folder, "new/windows.txt");
  writeFileSync(windowsFile, "\ufeffone\r\ntwo\r\nthree\r\n");
  const editor = await openEditor(app, "new/windows.txt");
  editor.type("three", " typed");
  await editor.client.flush();
  const editSteps = [dialect.read(windowsFile), dialect.edit(windowsFile, "two", "2")];
  model.reply("edit-a-line", ...editSteps.map((call) => ({ tools: [call] })), "Edited");
  expect((await sayOk("edit-a-line")).changes?.files).toMatchObject([{ path: "new/windows.txt", change: "modify" }]);
  await editor.save();
  editor.offline();
  expect(app.read("new/windows.txt")).toMatch(/one\s+2\s+three typed/);
  expect(yesNo(app.read("new/windows.txt") === "\ufeffone\r\n2\r\nthree typed\r\n")).toBe(
    docs["An edit keeps BOM and CRLF"],
  );

  await keepsSecrets({ app, model, chat }, dialect);

  // An aside arrives within the turn where the backend steers, and after it elsewhere.
  const { abilities } = app.services.backends.get(backend);
  const asideHold = model.hold();
  model.reply(
    "long-job",
    { text: "Working on it. ", hold: asideHold, tools: [dialect.shell("echo step")] },
    "Job done",
  );
  model.reply("the-aside", "Aside heard");
  const job = await chat.send("long-job");
  await asideHold.reached;
  const aside = await chat.send("/btw the-aside");
  await chat.until(({ head, turns }) => head.queue.length || turns.at(-1)!.parts.some(({ type }) => type === "aside"));
  asideHold.release();
  const steered = (await chat.ended(job)).parts.some(({ type }) => type === "aside");
  if (!steered) await chat.ended(aside);
  expect(count(lastRequest().raw, "the-aside")).toBe(1);
  expect(historyOf(lastRequest()).includes("Job done")).toBe(!steered);
  expect(steered).toBe(abilities.steering);
  expect(steered ? "in the turn" : "queued").toBe(docs["`/btw`"]);

  // Stop keeps the partial text, and a refused key is explained.
  model.reply("to-be-stopped", { text: "Partial text. ", hold: model.hold(), rest: "Never sent." });
  const stopping = await chat.send("to-be-stopped");
  await chat.until(({ turns }) => replyOf(turns.at(-1)!).includes("Partial"));
  await chat.stop();
  expect((await chat.ended(stopping)).outcome).toEqual({ reason: "stopped" });
  model.reply("bad-key", { error: { status: 401, message: "Incorrect API key provided" } });
  const refused = await chat.say("bad-key");
  expect(refused.outcome).toMatchObject({
    reason: "failed",
    failure: { kind: "auth", message: expect.stringMatching(/\bkey\b/) },
  });
  expect(replyOf(refused)).toBe("");

  // A picture reaches the model, and an upload that cannot is put where the agent's tools find it.
  model.reply("see-uploads", "Looked");
  const attachments = await uploadSamples(app);
  const kept = await sayOk("see-uploads", { attachments });
  expect(lastRequest().raw.includes(PNG_START) ? "yes" : "vision models").toBe(docs.Pictures);
  expect(
    lastRequest().raw.includes(PDF_START)
      ? "inline"
      : /wheelhouse-uploads-\w+\/报告 一\.pdf/.test(lastRequest().prompt) && "as a copy",
  ).toBe(docs.PDFs);
  expect(app.git("status", "--porcelain", "--ignored")).toBe("?? new/\n");

  // An undone turn is gone from the next request.
  model.reply("to-be-undone", "Undone reply");
  await chat.undo(await sayOk("to-be-undone"));
  const afterUndo = await sayOk("after-undo");
  expect(lastRequest().raw).not.toMatch(/to-be-undone|Undone reply/);
  expect(historyOf(lastRequest())).toMatch(/Closing words[\s\S]*Looked/);
  expect(count(lastRequest().raw, "RULE-CONTENT")).toBe(1);
  const afresh = noticesOf(afterUndo).includes("afresh");
  expect(afresh).toBe(!abilities.rewind);
  expect(afresh ? "from history" : "native").toBe(docs["Undo and fork"]);

  // After a restart the agent has its own memory back, and nothing is shown twice.
  // This message comes from a script, whose system prompt must reach an agent that is resumed.
  const { index } = await sayOk("before-restart");
  await app.restart();
  const body = JSON.stringify({ prompt: "after-restart", session_id: sessionId, system_prompt: "SCRIPT-PROMPT" });
  expect((await app.fetch("/chat", { method: "POST", body })).status).toBe(200);
  const resumed = await chat.until(({ turns }) => turns.find((turn) => turn.index > index && turn.outcome));
  expect(resumed.outcome).toEqual({ reason: "completed" });
  expect(count(lastRequest().system, "SCRIPT-PROMPT")).toBe(1);
  expect(resumed.parts).toMatchObject([{ type: "text", text: "Noted." }]);
  expect(count(historyOf(lastRequest()), "after-undo")).toBe(1);
  // Agents state the cost of the whole session, which must not be counted again. A title may be paid for too.
  expect(resumed.usage?.costUsd ?? 0).toBeLessThanOrEqual(2.1 * (afterUndo.usage?.costUsd ?? 0));
  expect(count(lastRequest().raw, "RULE-CONTENT")).toBe(1);

  if (dialect.localCommand) {
    const before = model.requests().length;
    await chat.until(({ head }) => head.commands.some(({ name }) => `/${name}` === dialect.localCommand));
    expect(replyOf(await sayOk(dialect.localCommand))).not.toBe("");
    expect(
      model
        .requests()
        .slice(before)
        .filter(({ tools }) => tools.length > 0),
    ).toEqual([]);
  }

  // A fork has the turns up to its point, and the session can then be handed to another backend.
  const fork = openChat(app, { backend }, nanoid());
  await app.api.sessions.fork.mutate({ sessionId, newSessionId: fork.sessionId, throughIndex: kept.index });
  const forked = await fork.say("in-the-fork");
  expect(historyOf(lastRequest())).toMatch(/Closing words[\s\S]*Looked/);
  expect(lastRequest().raw).not.toMatch(/after-undo|after-restart/);
  expect(noticesOf(forked).includes("afresh")).toBe(afresh);

  await configure({ backend: backend === "builtin" ? "claude-code-acp" : "builtin" });
  await sayOk("handed-over");
  expect(historyOf(lastRequest())).toMatch(/Closing words[\s\S]*after-restart/);
  expect(lastRequest().raw).not.toMatch(/in-the-fork|to-be-undone/);
  expect(docs["Tested version"]).toBe(releases[backend]?.version ?? "");
}
