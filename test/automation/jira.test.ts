import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { startApp } from "@/test/support/app";
import { openChat } from "@/test/support/chat";
import { startModel } from "@/test/support/model";
import { startServer } from "@/test/support/process";

const paragraph = (text) => ({
  type: "doc",
  version: 1,
  content: [{ type: "paragraph", content: [{ type: "text", text }] }],
});

/** One ticket on Jira Cloud's REST API, version 3. It pages by two, and rate-limits the first request. */
async function startJira() {
  const jira = Object.assign(new EventEmitter(), {
    status: "To Do",
    transitions: [],
    comments: ["one", "two", "Mind the 界 case"].map(paragraph),
    swallow: null,
    refusal: null,
  });
  let limited = false;
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://jira.test");
    const answer = (status, body?, headers = {}) =>
      response.writeHead(status, headers).end(body && JSON.stringify(body));
    if (request.headers.authorization !== `Basic ${btoa("bot@example.test:dummy")}`) return answer(401);
    if (!limited) {
      limited = true;
      return answer(429, undefined, { "retry-after": "0" });
    }
    const route = `${request.method} ${pathname.replace("/rest/api/3/issue/PROJ-7", "")}`;
    const body = request.method === "POST" && (await json(request));
    const startAt = Number(searchParams.get("startAt"));
    if (route === "GET ")
      return answer(200, {
        fields: { summary: "Totals are off", status: { name: jira.status }, description: paragraph("Round half up.") },
      });
    if (route === "GET /transitions")
      return answer(200, { transitions: [{ id: "31", name: "Hand in", to: { name: "In Review" } }] });
    if (route === "GET /comment")
      return answer(200, {
        startAt,
        maxResults: 2,
        total: jira.comments.length,
        comments: jira.comments.slice(startAt, startAt + 2).map((doc) => ({ body: doc })),
      });
    if (route === "POST /transitions" && jira.refusal) return answer(400, jira.refusal);
    if (route === "POST /transitions" && body.transition.id === "31") {
      jira.transitions.push(body.transition.id);
      jira.status = "In Review";
    } else if (route === "POST /comment" && body.body.type === "doc" && body.body.version === 1)
      jira.comments.push(body.body);
    else return answer(404, { errorMessages: ["Issue does not exist or you do not have permission to see it."] });
    jira.emit(route);
    if (route !== jira.swallow) route === "POST /comment" ? answer(201, { id: "1" }) : answer(204);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(jira, { url: `http://127.0.0.1:${server.address().port}` });
}

test("a ticket becomes a task and gets exactly one transition and one comment, though the server is killed after each", async () => {
  const [jira, model] = await Promise.all([startJira(), startModel()]);
  const server = await startServer({ env: model.env });
  onTestFinished(() => server.dispose().then(() => model.stop()));
  const { api, workspaceId } = server;
  await expect(api.plugins.configure.mutate({ name: "jira", enabled: true })).rejects.toThrow(/needs the settings/);
  await api.plugins.configure.mutate({
    name: "jira",
    enabled: true,
    settings: { url: jira.url, email: "bot@example.test", token: "dummy" },
  });
  await api.agentTypes.saveType.mutate({
    name: "coder",
    edit: { extension_options: { jira: { done_status: "in review" } } },
  });
  const calling = (name, input) => ({ tools: [{ name, input }] });
  model.reply(
    "Do PROJ-7",
    calling("get_ticket", { key: "PROJ-8" }),
    calling("add_comment", { key: "PROJ-7", text: "Unasked" }),
    calling("complete_task", { summary: "Rounding is fixed." }),
    "Done",
  );

  const chat = openChat(server, { agentType: "coder" });
  jira.swallow = "POST /transitions";
  const moved = once(jira, "POST /transitions");
  await chat.send("Do PROJ-7");
  expect((await chat.answer("reject")).detail).toContain("add_comment");
  await moved;
  expect(model.requests()[0].prompt).toMatch(/Totals are off[\s\S]*Round half up[\s\S]*Mind the 界 case/);
  expect(model.requests()[1].toolResults.join()).toContain("Issue does not exist");

  jira.swallow = "POST /comment";
  await Promise.all([once(jira, "POST /comment"), server.restart("SIGKILL")]);
  await server.restart("SIGKILL");
  jira.swallow = null;
  // A second ticket task is delivered after the first, so its comment shows that the first has been dealt with.
  model.reply("Again PROJ-7", calling("complete_task", { summary: "Gave up.", status: "failure" }), "Done");
  const second = once(jira, "POST /comment");
  await expect
    .poll(() => openChat(server, { agentType: "coder" }, "second").send("Again PROJ-7", { id: "again" }))
    .toBe("again");
  await second;

  expect(jira.transitions).toEqual(["31"]);
  expect(jira.comments.slice(3).map(({ content }) => content[0].content[0].text)).toEqual([
    "Rounding is fixed.",
    "Not finished. Gave up.",
  ]);
  expect(
    (await api.memory.search.query({ workspaceId, query: "totals", types: ["jira_context"] })).episodes[0].source,
  ).toBe("PROJ-7");

  // A transition that Jira refuses must not hold the comment back for ever.
  Object.assign(jira, { status: "To Do", refusal: { errorMessages: [], errors: { resolution: "It is required." } } });
  model.reply("UTF-8", calling("complete_task", { summary: "Decoded." }), "Done");
  await Promise.all([once(jira, "POST /comment"), openChat(server, { agentType: "coder" }).send("UTF-8 in PROJ-7")]);
  expect(JSON.stringify(jira.comments.at(-1))).toMatch(/Decoded.*not moved.*resolution: It is required/);
});

test("a long ticket is not cut inside an emoji", async () => {
  const [jira, model] = await Promise.all([startJira(), startModel()]);
  onTestFinished(() => model.stop());
  const app = await startApp({ env: model.env });
  const settings = { url: jira.url, email: "bot@example.test", token: "dummy" };
  await app.api.plugins.configure.mutate({ name: "jira", enabled: true, settings });
  await app.api.agentTypes.saveType.mutate({ name: "coder", edit: { extension_options: { jira: {} } } });
  for (const lead of ["", "x"]) {
    jira.comments = [paragraph(lead + "😀".repeat(15_000))];
    model.reply("Do PROJ-7", "Done");
    const chat = openChat(app, { agentType: "coder" }, `lead-${lead}`);
    await chat.ended(await chat.send("Do PROJ-7"));
    expect(model.requests().at(-1).prompt.includes("😀\n</ticket>")).toBe(true);
  }
});
