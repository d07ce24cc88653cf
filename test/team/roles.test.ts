import { once } from "node:events";
import { createEncoder, toUint8Array, writeAny } from "lib0/encoding";
import { nanoid } from "nanoid";
import { expect, onTestFinished, test, vi } from "vitest";
import { DAY_MS } from "@/lib/days";
import { openChat, replyOf } from "@/test/support/chat";
import { cookieOf } from "@/test/support/people";
import { freePort } from "@/test/support/proxy";
import { closed, startFullTeam, upgradeStatus } from "./support";

async function attach(person, terminalId) {
  const socket = person.socket("/sockets/terminal", { workspaceId: person.workspaceId, terminalId });
  let screen = "";
  socket.on("message", (data, binary) => {
    if (binary) screen += data;
  });
  await once(socket, "open");
  return {
    closed: closed(socket),
    /** Resolves once the server has read it. */
    async type(data) {
      socket.send(JSON.stringify({ type: "input", data }));
      socket.ping();
      await once(socket, "pong");
    },
    async shows(text) {
      while (!screen.includes(text)) await once(socket, "message");
      return screen;
    },
  };
}

test("a viewer watches and changes nothing, worktrees follow their parent, and a new role cuts sockets", async () => {
  const team = await startFullTeam({ git: true });
  const { admin, workspaceId } = team;
  const [viewer, editor, outsider] = await Promise.all(["viewer", "editor", null].map((role) => team.join(role)));

  const { id } = await editor.api.terminals.create.mutate({ workspaceId, command: "cat" });
  const [watching, typing] = [await attach(viewer, id), await attach(editor, id)];
  await watching.type("from the viewer\n");
  await typing.type("from the editor\n");
  expect(await watching.shows("from the editor")).not.toContain("viewer");

  const documents = viewer.socket("/sockets/document", { workspaceId });
  await once(documents, "open");
  const encoder = createEncoder();
  writeAny(encoder, { channel: 1, message: { type: "update", seq: 1, update: new Uint8Array(2), ancestor: null } });
  documents.send(toUint8Array(encoder));
  expect(String((await once(documents, "close"))[1])).toContain("right to change");

  const worktree = await editor.api.workspaces.addWorktree.mutate({ workspaceId });
  const listed = async (person) => (await person.api.workspaces.list.query()).map((workspace) => workspace.id);
  expect([await listed(viewer), await listed(outsider)]).toEqual([[workspaceId, worktree.id], []]);
  expect((await (await outsider.fetch("/api/projects")).json()).data.projects).toEqual([]);
  expect(await viewer.api.account.rights.query({ workspaceId: worktree.id })).toEqual(["watch", "view"]);
  const members = await viewer.api.members.list.query({ workspaceId });
  expect(members.map((member) => member.id)).not.toContain(outsider.id);
  await expect(
    editor.fetch("/chat", { method: "POST", body: '{"project_id":"new","prompt":"hi"}' }),
  ).resolves.toHaveProperty("status", 403);

  await admin.api.members.set.mutate({ workspaceId: worktree.id, personId: editor.id, role: "viewer" });
  await typing.closed;
  expect((await editor.fetch(`/api/workspaces/${workspaceId}/raw?path=b`, { method: "PUT" })).status).toBe(403);
  await admin.api.members.set.mutate({ workspaceId, personId: viewer.id, role: null });
  await watching.closed;
  expect(await upgradeStatus(viewer.socket("/sockets/terminal", { workspaceId, terminalId: id }))).toBe(403);
});

test("a link shows one conversation, and ends with its revocation, its expiry or its maker's role", async () => {
  const team = await startFullTeam();
  const { admin, workspaceId } = team;
  const [editor, outsider] = [await team.join("editor"), await team.join(null)];
  const chat = openChat(editor);
  await chat.say("hello");
  const { sessionId } = chat;
  const share = (kind, days = 1) => editor.api.shares.create.mutate({ sessionId, kind, days });
  const visit = async ({ token }) => {
    const socket = team.client({}).socket("/trpc", { share: token });
    return { closed: closed(socket), status: await upgradeStatus(socket) };
  };

  const watch = await share("watch");
  const guest = team.client({}, { share: watch.token });
  expect(await openChat(guest, {}, sessionId).until(({ turns }) => replyOf(turns[0]))).toBe("Noted.");
  const page = await (await guest.fetch(`/s/${sessionId}?share=${watch.token}`)).text();
  expect(page).toContain('data-view="shared"');
  expect(page).not.toContain(team.folder);

  const talk = await share("talk");
  expect((await visit(talk)).status).toBe(401);
  const participant = team.client({ cookie: outsider.cookie }, { share: talk.token });
  const id = nanoid();
  await participant.api.shares.say.mutate({ sessionId, id, text: "from outside" });
  expect((await chat.ended(id)).messages[0].author).toEqual({ id: outsider.id, name: outsider.name });

  const revoked = await visit(watch);
  await editor.api.shares.revoke.mutate({ sessionId, id: watch.id });
  await revoked.closed;
  expect([revoked.status, (await visit(watch)).status]).toEqual([101, 401]);

  // With the clock held, the link is live for as long as connecting takes.
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const brief = await share("watch", 200 / DAY_MS);
  const expiring = await visit(brief);
  await expiring.closed;
  vi.setSystemTime(Date.now() + 1000);
  expect([expiring.status, (await visit(brief)).status]).toEqual([101, 401]);
  vi.useRealTimers();

  const orphan = await visit(await share("watch"));
  await admin.api.members.set.mutate({ workspaceId, personId: editor.id, role: "viewer" });
  await orphan.closed;
  expect(await admin.api.shares.list.query({ sessionId })).toEqual([]);
});

test("a workspace's dev server never gets an account's cookie", async () => {
  const port = await freePort();
  const echo = `require("http").createServer((request, response) => response.end(request.headers.cookie))
    .listen(${port}, "0.0.0.0", () => console.log("listening"));`;
  const team = await startFullTeam({ files: { "echo.cjs": echo } });
  const { workspaceId } = team;
  const editor = await team.join("editor");
  const { id } = await editor.api.terminals.create.mutate({ workspaceId, command: "node", args: ["echo.cjs"] });
  await (await attach(editor, id)).shows("listening");
  await expect(fetch(`http://127.0.0.1:${port}/`)).rejects.toMatchObject({ cause: { code: "ECONNREFUSED" } });

  const link = await editor.api.previews.open.mutate({ workspaceId, port, ideOrigin: team.url });
  const cookie = `${editor.cookie}; ${cookieOf(await fetch(link, { redirect: "manual" }))}; own=1`;
  expect(await (await fetch(new URL("/", link), { headers: { cookie } })).text()).toBe("own=1");
});

test("nobody works in another's name, and a person's work ends with their role, link or account", async () => {
  const team = await startFullTeam({ git: true });
  const { admin, workspaceId, model, services } = team;
  const [editor, guest] = [await team.join("editor", "Second editor"), await team.join(null)];
  const runner = services.workspaces.runner(workspaceId);

  await editor.api.files.create.mutate({ workspaceId, path: "b.txt", kind: "file" });
  await editor.api.git.commit.mutate({ workspaceId, message: "Add b", orAll: true });
  const log = await runner.exec({ command: "git", args: ["log", "-1", "--format=%an %ae %ce"] });
  expect(String(log.stdout).trim()).toBe(`Second editor ${editor.email} ${editor.email}`);

  const hold = model.hold();
  model.reply("slow", { text: "Working. ", hold });
  const chat = openChat(admin);
  const { sessionId } = chat;
  const theirs = openChat(editor, {}, sessionId);
  const running = await theirs.send("slow");
  await hold.reached;
  const [queued, kept] = [await theirs.send("then this"), await chat.send("the admin's")];
  const edit = (id) => editor.api.sessions.queue.edit.mutate({ sessionId, id, text: "rewritten" });
  await expect(edit(kept)).rejects.toThrow("Only Admin can edit");
  await edit(queued);

  const open = (person) => person.api.terminals.create.mutate({ workspaceId, command: "cat" });
  const [, adminsTerminal] = [await open(editor), await open(admin)];
  const nodes = [{ id: "wait", type: "script", command: "sleep 600" }];
  const id = await editor.api.automations.save.mutate({ workspaceId, plan: { kind: "workflow", name: "Long", nodes } });
  const runId = await editor.api.automations.runNow.mutate({ workspaceId, id });

  await admin.api.members.set.mutate({ workspaceId, personId: editor.id, role: "owner" });
  expect(services.terminals.list(workspaceId)).toHaveLength(2);
  await admin.api.members.set.mutate({ workspaceId, personId: editor.id, role: "viewer" });
  expect((await chat.ended(running)).outcome.reason).toBe("stopped");
  expect(chat.state.head.queue.map((message) => message.id)).toEqual([kept]);
  expect(services.terminals.list(workspaceId).map((terminal) => terminal.id)).toEqual([adminsTerminal.id]);
  expect((await services.automations.run(workspaceId, runId)).status).toBe("cancelled");

  model.reply("write it", { tools: [{ name: "write_file", input: { path: "c.txt", content: "x" } }] }, "Done");
  const shared = openChat(admin);
  await shared.say("hello");
  const target = { sessionId: shared.sessionId };
  async function takePart() {
    const link = await admin.api.shares.create.mutate({ ...target, kind: "talk", days: 1 });
    const { api } = team.client({ cookie: guest.cookie }, { share: link.token });
    const said = nanoid();
    await api.shares.say.mutate({ ...target, id: said, text: "write it" });
    const answer = { ...target, requestId: (await shared.request()).id, answer: { kind: "allow_always" } };
    await expect(api.sessions.answer.mutate(answer)).rejects.toThrow("Only an editor");
    return { link, ended: shared.ended(said) };
  }
  const first = await takePart();
  await admin.api.shares.revoke.mutate({ ...target, id: first.link.id });
  expect((await first.ended).outcome.reason).toBe("stopped");
  const second = await takePart();
  await admin.api.people.remove.mutate({ personId: guest.id });
  expect((await second.ended).outcome.reason).toBe("stopped");
});

test("naming another workspace's upload in a message neither shows it through a link nor deletes it", async () => {
  const team = await startFullTeam();
  const { admin, services } = team;
  const editor = await team.join("editor");
  const upload = await services.uploads.save(team.workspaceId, "plan.txt", [Buffer.from("private")]);
  const other = await (
    await admin.fetch("/chat", { method: "POST", body: '{"project_id":"other","prompt":"hi"}' })
  ).json();
  const workspaceId = other.data.project_id;
  await admin.api.members.set.mutate({ workspaceId, personId: editor.id, role: "editor" });
  await admin.api.members.set.mutate({ workspaceId: team.workspaceId, personId: editor.id, role: null });

  const { api } = team.client({ cookie: editor.cookie });
  const chat = openChat({ api, workspaceId });
  await chat.say("read this", { attachments: [upload] });
  const { token } = await api.shares.create.mutate({ sessionId: chat.sessionId, kind: "watch", days: 1 });
  expect((await team.client({}).fetch(`/api/uploads/${upload.id}?share=${token}`)).status).toBe(403);
  await api.sessions.delete.mutate({ sessionId: chat.sessionId });
  expect(await (await admin.fetch(`/api/uploads/${upload.id}`)).text()).toBe("private");
});
