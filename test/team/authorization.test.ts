/**
 * Every procedure, route, gRPC method and socket is found in the routers and tried by every kind of caller.
 * One that declares no rule fails, and so does one that admits or refuses someone against its rule.
 */
import { once } from "node:events";
import { status } from "@grpc/grpc-js";
import { nanoid } from "nanoid";
import { expect, test } from "vitest";
import { GRPC_RULES } from "@/server/api/grpc";
import { createHttpApp } from "@/server/api/requests";
import { appRouter } from "@/server/api/routers";
import { SOCKET_RULES } from "@/server/api/upgrades";
import { openChat } from "@/test/support/chat";
import { AgentService, keyOf, startFullTeam, upgradeStatus } from "./support";

const ACCOUNT = ["watch", "view"];
const EDITOR = [...ACCOUNT, "talk", "edit", "run"];
const ALL = [...EDITOR, "manage", "admin"];
/** Stated again here, so that the server's own table is not its own judge. */
const RIGHTS = {
  "signed out": {},
  "the shared token": {},
  "a watch link": { server: ["watch"], session: ["watch"] },
  "another session's link": { server: ["watch"] },
  "a link to take part": { server: ACCOUNT, session: ["watch", "talk"] },
  "another workspace's owner": { server: ACCOUNT },
  viewer: { server: ACCOUNT, workspace: ACCOUNT, session: ACCOUNT },
  editor: { server: ACCOUNT, workspace: EDITOR, session: EDITOR },
  owner: { server: ACCOUNT, workspace: [...EDITOR, "manage"], session: [...EDITOR, "manage"] },
  admin: { server: ALL, workspace: ALL, session: ALL },
};
/** Signing in, and what brings a credential of its own. */
const UNGUARDED = /^(GET \/(health|ready)|POST \/sign-in(\/.+)?|GET \/auth\/callback\/oidc|ALL \/.+)$/;

const allows = (caller, { right, scope }) => RIGHTS[caller][scope]?.includes(right) ?? false;
const procedures = Object.entries(appRouter._def.procedures).map(([name, { _def }]) => ({
  name,
  type: _def.type,
  rule: _def.meta,
}));

async function setUp() {
  const team = await startFullTeam();
  const { admin, workspaceId, services } = team;
  const [viewer, editor, owner, neighbour, participant] = await Promise.all(
    ["viewer", "editor", "owner", null, null].map((role) => team.join(role)),
  );
  team.write("../other/b.txt", "");
  const other = await admin.api.workspaces.open.mutate({ path: `${team.base}/other` });
  await admin.api.members.set.mutate({ workspaceId: other.id, personId: neighbour.id, role: "owner" });
  const upload = await (
    await admin.fetch(`/api/workspaces/${workspaceId}/uploads?name=n.txt`, { method: "POST", body: "note" })
  ).json();
  const chat = openChat(admin);
  await chat.say("hello", { attachments: [upload] });
  const { sessionId } = chat;
  const copy = async () => {
    const newSessionId = nanoid();
    await admin.api.sessions.fork.mutate({ sessionId, newSessionId, throughIndex: 0 });
    return newSessionId;
  };
  const second = openChat(admin);
  await second.say("another");
  const link = async (kind, id = sessionId) =>
    (await admin.api.shares.create.mutate({ sessionId: id, kind, days: 1 })).token;
  const member = async (person) => ({ headers: { cookie: person.cookie }, key: await keyOf(person) });
  const credentials = {
    "signed out": {},
    "the shared token": { headers: { "x-api-key": team.token }, key: team.token },
    "a watch link": { share: await link("watch") },
    "another session's link": { share: await link("watch", second.sessionId) },
    "a link to take part": { headers: { cookie: participant.cookie }, share: await link("talk") },
    "another workspace's owner": await member(neighbour),
    viewer: await member(viewer),
    editor: await member(editor),
    owner: await member(owner),
    admin: await member(admin),
  };
  const callers = Object.entries(credentials).map(([name, { headers = {}, share, key }]) => {
    const query = share ? { share } : {};
    const client = team.client(headers, query);
    client.disconnect();
    return {
      name,
      key,
      query,
      fetch: client.fetch,
      socket: (path, more) => client.socket(path, { ...query, ...more }),
    };
  });
  return { team, services, callers, workspaceId, sessionId, upload, copy };
}

/** Speaks tRPC's wire format, which tells a subscription that started from one that was refused. */
function callOver(socket, { name, type }, input) {
  const id = nanoid();
  return new Promise((resolve) => {
    socket.on("message", function onMessage(data) {
      const answer = JSON.parse(data);
      if (answer.id !== id) return;
      socket.off("message", onMessage).send(JSON.stringify({ id, method: "subscription.stop" }));
      resolve(answer.error?.data.code ?? "OK");
    });
    socket.send(JSON.stringify({ id, method: type, params: { path: name, input } }));
  });
}

test("every procedure and gRPC method declares a rule, and no rule lets a viewer change a workspace", () => {
  expect(procedures.length).toBeGreaterThan(100);
  expect(procedures.filter(({ rule }) => !rule?.right).map(({ name }) => name)).toEqual([]);
  expect(Object.keys(GRPC_RULES).sort()).toEqual(Object.keys(AgentService.service).sort());
  const forViewers = procedures.filter(
    ({ type, rule }) => type === "mutation" && rule.scope !== "server" && allows("viewer", rule),
  );
  // It only reads the status again.
  expect(forViewers.map(({ name }) => name)).toEqual(["git.refresh"]);
  const forGuests = procedures.filter(
    ({ name, rule }) => allows("a watch link", rule) && !name.startsWith("presence."),
  );
  expect(forGuests.map(({ name }) => name)).toEqual([
    "account.rights",
    "sessions.watch",
    "sessions.turns",
    "store.reachable",
  ]);
});

test("each caller gets what each rule says, on every interface", { timeout: 90_000 }, async () => {
  const { team, services, callers, workspaceId, sessionId, upload, copy } = await setUp();
  const wrong = [];
  const judge = (caller, what, rule, refused) => {
    if (allows(caller.name, rule) === refused) wrong.push(`${what} ${refused ? "refused" : "admitted"} ${caller.name}`);
  };

  const routes = new Map();
  for (const { method, path, handler } of (await createHttpApp(services, null, null, "/")).routes) {
    // Only a route's first handler counts, and `/*` is middleware.
    if (path !== "/*" && !routes.has(`${method} ${path}`)) routes.set(`${method} ${path}`, handler.rule);
  }
  expect(routes.size).toBeGreaterThan(50);
  for (const [route, rule] of routes) {
    if (!rule || (typeof rule === "string" && !UNGUARDED.test(route))) wrong.push(`${route} declares no rule`);
  }

  for (const caller of callers) {
    const terminal = await services.terminals.create(workspaceId, { command: "cat" });
    for (const [path, rule] of Object.entries(SOCKET_RULES)) {
      const socket = caller.socket(path, { workspaceId, terminalId: terminal.id });
      judge(caller, `socket ${path}`, rule, [401, 403].includes(await upgradeStatus(socket)));
      socket.terminate();
    }
    await services.terminals.close(workspaceId, terminal.id);

    // A link is no credential here.
    for (const [method, rule] of caller.query.share ? [] : Object.entries(GRPC_RULES)) {
      const request = { project_id: workspaceId, session_id: sessionId, prompt: "hello" };
      const code = await team.grpc(method, request, caller.key).status;
      judge(caller, `gRPC ${method}`, rule, [status.UNAUTHENTICATED, status.PERMISSION_DENIED].includes(code));
    }

    if (allows(caller.name, SOCKET_RULES["/trpc"])) {
      const socket = caller.socket("/trpc");
      await once(socket, "open");
      for (const procedure of procedures) {
        // These would take away the session that the other calls need.
        const spare = /delete|discard/i.test(procedure.name) && allows(caller.name, procedure.rule);
        const code = await callOver(socket, procedure, { workspaceId, sessionId: spare ? await copy() : sessionId });
        judge(caller, procedure.name, procedure.rule, code === "FORBIDDEN");
      }
      socket.terminate();
    }
  }

  const bodies = {
    "/chat": { project_id: workspaceId, prompt: "hello" },
    "/agent/session/cancel": { session_id: sessionId },
    "/agent/stop": { project_id: workspaceId },
    "/api/sessions/:id/requests/:request": { answer: { kind: "reject" } },
    "/api/sessions/:id/undo": { turn_id: "none" },
    "/api/cron/jobs": { name: "Past", prompt: "hello", schedule: { kind: "once", at: "2020-01-01T00:00:00Z" } },
  };
  const guarded = [...routes].filter(([, rule]) => rule?.right);
  // Last, since it ends the caller's cookie.
  guarded.sort(([a], [b]) => Number(a.endsWith("sign-out")) - Number(b.endsWith("sign-out")));
  for (const [route, rule] of guarded) {
    const [method, pattern] = route.split(" ");
    const subject = pattern.includes("/uploads/") ? upload.id : rule.scope === "session" ? sessionId : workspaceId;
    const path = pattern.replace(/:\w+/g, rule.scope === "server" ? "none" : subject);
    const body = method === "GET" ? undefined : JSON.stringify(bodies[pattern] ?? {});
    for (const caller of callers) {
      const query = new URLSearchParams({ ...caller.query, ...(path === "/" && { workspace: workspaceId }) });
      const response = await caller.fetch(`${path}?${query}`, { method, body, redirect: "manual" });
      await response.body?.cancel();
      judge(caller, route, rule, [401, 403].includes(response.status));
      expect(response.headers.get("access-control-allow-origin")).toBeNull();
    }
  }
  expect(wrong).toEqual([]);
});
