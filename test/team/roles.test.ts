import { once } from "node:events";
import { createEncoder, toUint8Array, writeAny } from "lib0/encoding";
import { nanoid } from "nanoid";
import { expect, onTestFinished, test, vi } from "vitest";
import { DAY_MS } from "@/server/team/tokens";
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
