import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { status } from "@grpc/grpc-js";
import { expect, onTestFinished, test, vi } from "vitest";
import { startApp as start } from "@/server/app";
import { MAX_FAILURES } from "@/server/team/attempts";
import { startApp } from "@/test/support/app";
import { openChat } from "@/test/support/chat";
import { startModel } from "@/test/support/model";
import { cookieOf, foundTeam, PASSWORD, postJson } from "@/test/support/people";
import { CLI } from "@/test/support/process";
import { startTeam } from "@/test/support/team";
import { closed, keyOf, startFullTeam, upgradeStatus } from "./support";

const statusOf = async (client, path = "/api/me") => (await client.fetch(path)).status;

async function openSocket(client) {
  const socket = client.socket("/trpc");
  expect(await upgradeStatus(socket)).toBe(101);
  return { closed: closed(socket) };
}

test("a one-person data folder becomes a team's with everything kept, and does not go back", async () => {
  const model = await startModel();
  onTestFinished(() => model.stop());
  const options = { env: model.env, team: false };
  const app = await startApp(options);
  const before = openChat(app);
  await before.say("from before");

  options.team = true;
  await app.restart();
  app.disconnect();
  const first = { name: "First", email: "first@example.test", password: PASSWORD };
  expect((await postJson(app.url, "/sign-in/first-admin", { ...first, token: "wrong" })).status).toBe(401);
  const { admin, disconnectAll } = await foundTeam(app.url);
  expect(admin.workspaceId).toBe(app.workspaceId);
  expect(await openChat(admin, {}, before.sessionId).until(({ turns }) => turns[0].messages[0].text)).toBe(
    "from before",
  );

  expect((await postJson(app.url, "/sign-in/first-admin", { ...first, token: app.token })).status).toBe(401);
  expect([await statusOf(app), await statusOf({ fetch }, `${app.url}?token=${app.token}`)]).toEqual([401, 401]);
  expect(readFileSync(join(app.dataDir, "server.json"), "utf8")).not.toContain(app.token);
  disconnectAll();

  await app.restart();
  app.disconnect();
  expect((await fetch(`${app.url}api/me`, { headers: { cookie: admin.cookie } })).status).toBe(200);
  await app.services.lifetime.close();
  await expect(start({ ...app.services.config, env: app.env, team: false })).rejects.toThrow("belongs to a team");

  // Whoever can start the server can let a locked-out admin back in.
  const args = [CLI, app.folder, "--team", "--port=0", "--data-dir", app.dataDir, "--reset", admin.email];
  const child = spawn(process.execPath, args, { env: app.env });
  const exited = once(child, "exit");
  onTestFinished(() => void child.kill());
  let link;
  for await (const line of createInterface(child.stdout)) {
    expect(line).not.toContain(app.token);
    link = line.match(/(http\S+)\?invitation=(\S+)/);
    if (link) break;
  }
  const body = { token: link[2], password: "a fresh password" };
  expect((await postJson(link[1], "/sign-in/invitation", body)).status).toBe(200);
  child.kill();
  await exited;
});

test("an invitation makes one account, for its own address, and there is no other way to sign up", async () => {
  const team = await startTeam();
  const { api } = team.admin;
  const accept = (token, more) =>
    postJson(team.url, "/sign-in/invitation", { token, name: " 新 \n人 ", password: PASSWORD, ...more });
  const body = { name: "x", email: "x@example.test", password: PASSWORD };
  expect((await postJson(team.url, "/auth/sign-up/email", body)).status).toBe(401);
  expect((await postJson(team.url, "/auth/sign-up/email", body, { cookie: team.admin.cookie })).status).toBe(404);

  const revoked = await api.people.invite.mutate({ email: "gone@example.test" });
  await api.people.revokeInvitation.mutate({ email: "gone@example.test" });
  expect((await accept(revoked)).status).toBe(401);

  const token = await api.people.invite.mutate({ email: " New@Example.test " });
  expect((await (await accept(token, { password: "short" })).json()).message).toContain("at least 10");
  const twice = await Promise.all([accept(token, { email: "other@example.test", admin: true }), accept(token)]);
  expect(twice.map((response) => response.status).sort()).toEqual([200, 401]);
  expect((await api.people.list.query()).people).toContainEqual({
    id: expect.any(String),
    name: "新 人",
    email: "new@example.test",
    admin: false,
  });
  await expect(api.people.invite.mutate({ email: "new@example.test" })).rejects.toThrow("already has an account");
  await expect(api.people.remove.mutate({ personId: team.admin.id })).rejects.toThrow("needs an admin");
  await expect(api.people.setAdmin.mutate({ personId: team.admin.id, admin: false })).rejects.toThrow("needs an admin");

  const late = await api.people.invite.mutate({ email: "late@example.test" });
  await team.services.db.updateTable("invitations").set({ expires_at: Date.now() }).execute();
  expect((await accept(late)).status).toBe(401);
});

test("wrong passwords are limited, at once too, without locking out another address", async () => {
  const team = await startTeam({ baseUrl: "https://ide.test/tools/ide/" });
  const attempt = (password, from) =>
    postJson(team.url, "/sign-in", { email: team.admin.email, password }, { "x-forwarded-for": `10.0.0.1, ${from}` });
  const answers = await Promise.all(Array.from({ length: 20 }, () => attempt("wrong", "192.0.2.1")));
  expect(answers.filter((answer) => answer.status === 401)).toHaveLength(MAX_FAILURES.accountFromAddress);
  const blocked = await attempt(PASSWORD, "192.0.2.1");
  expect([blocked.status, Number(blocked.headers.get("retry-after")) > 0]).toEqual([429, true]);

  const admitted = await attempt(PASSWORD, "192.0.2.2");
  expect(admitted.headers.get("set-cookie")).toMatch(
    /^__Secure-wheelhouse_.*Path=\/tools\/ide\/; HttpOnly; Secure; SameSite=Lax/,
  );
  const planted = { cookie: `${cookieOf(admitted)}; ${team.admin.cookie}` };
  expect((await fetch(`${team.url}api/me`, { headers: planted })).status).toBe(401);

  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 5 * 60_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect((await attempt(PASSWORD, "192.0.2.1")).status).toBe(200);
});

test("signing out, a new password, a reset and a removal each cut the right browsers", async () => {
  const team = await startTeam();
  const events = [];
  team.services.team.onEvent((event) => events.push(event));
  const person = await team.join("editor");

  const leaving = await team.signIn(person.email);
  const leavingSocket = await openSocket(leaving);
  expect((await leaving.fetch("/sign-out", { method: "POST", redirect: "manual" })).status).toBe(303);
  await leavingSocket.closed;
  expect([await statusOf(leaving), await statusOf(person)]).toEqual([401, 200]);

  const other = await team.signIn(person.email);
  const otherSocket = await openSocket(other);
  const change = (current) => person.api.account.changePassword.mutate({ current, password: "another password" });
  await expect(change("wrong")).rejects.toThrow("current password is wrong");
  await change(PASSWORD);
  await otherSocket.closed;
  expect([await statusOf(other), await statusOf(person)]).toEqual([401, 200]);
  await expect(team.signIn(person.email)).rejects.toThrow("password is wrong");

  const reset = () => team.admin.api.people.resetPassword.mutate({ personId: person.id });
  const redeem = (token) => postJson(team.url, "/sign-in/invitation", { token, password: PASSWORD });
  const earlierKey = team.client({ "x-api-key": await keyOf(person) });
  const back = team.client({ cookie: cookieOf(await redeem(await reset())) });
  expect([await statusOf(person), await statusOf(earlierKey), await statusOf(back)]).toEqual([401, 401, 200]);

  const script = team.client({ "x-api-key": await keyOf(back) });
  const sockets = [await openSocket(back), await openSocket(script)];
  const unused = await reset();
  await team.admin.api.people.remove.mutate({ personId: person.id });
  await Promise.all(sockets.map((socket) => socket.closed));
  expect([await statusOf(back), await statusOf(script), (await redeem(unused)).status]).toEqual([401, 401, 401]);
  expect(events.map(({ action }) => action)).toEqual(
    expect.arrayContaining([
      "person.joined",
      "sign_in",
      "sign_in.failed",
      "sign_out",
      "password.changed",
      "person.removed",
    ]),
  );
  expect(JSON.stringify(events)).not.toMatch(/a test password|another password|wh_/);
});

test("an API key acts as its owner over HTTP, gRPC and wheelhouse run, until it is revoked", async () => {
  const team = await startFullTeam();
  const person = await team.join("editor");
  const { id, key } = await person.api.account.createKey.mutate({ name: "script" });
  const script = team.client({ authorization: `Bearer ${key}` });
  for (let request = 0; request < 15; request++) expect(await statusOf(script)).toBe(200);
  await expect(script.api.account.createKey.mutate({ name: "another" })).rejects.toThrow("An API key cannot");
  await expect(team.admin.api.account.revokeKey.mutate({ id })).rejects.toThrow("no such key");
  expect(JSON.stringify(await team.services.db.selectFrom("auth_keys").selectAll().execute())).not.toContain(key);

  const { stdout } = await promisify(execFile)(process.execPath, [CLI, "run", "hello", "--data-dir", team.dataDir], {
    cwd: team.folder,
    env: { ...team.env, WHEELHOUSE_TOKEN: key },
  });
  expect(stdout).toBe("Noted.\n");

  const hold = team.model.hold();
  team.model.reply("slow", { text: "Half", hold });
  // The name in the address is how a browser names itself without accounts.
  const impostor = team.client({ "x-api-key": key }, { id: "someone", name: "Someone Else" });
  const chat = openChat({ api: impostor.api, workspaceId: team.workspaceId });
  await chat.send("slow");
  expect(await chat.until(({ turns }) => turns[0]?.messages[0].author)).toEqual({ id: person.id, name: person.name });
  const events = (await script.fetch(`/agent/progress/${chat.sessionId}`)).text().catch(() => "cut");
  const stream = team.grpc("SubscribeProgress", { session_id: chat.sessionId }, key);
  await new Promise((resolve) => stream.call.once("data", resolve));
  await person.api.account.revokeKey.mutate({ id });
  expect([await events, await stream.status, await statusOf(script)]).toEqual(["cut", status.UNAUTHENTICATED, 401]);
  hold.release();
});
