import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";
import { expect, onTestFinished, test } from "vitest";
import { startApp } from "@/test/support/app";
import { freePort } from "@/test/support/proxy";
import { startTeam } from "@/test/support/team";

const BASE_URL = "http://ide.test/tools/ide/";

/** A real provider. Its accounts are named by their address, which is verified unless it says otherwise. */
async function startProvider(port) {
  const provider = new Provider(`http://127.0.0.1:${port}`, {
    clients: [
      { client_id: "wheelhouse", client_secret: "dummy secret", redirect_uris: [`${BASE_URL}auth/callback/oidc`] },
    ],
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    ttl: { Interaction: 60, Session: 60, Grant: 60, AccessToken: 60, IdToken: 60 },
    cookies: { keys: ["dummy"] },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({
        sub,
        name: "From OIDC",
        email: sub.replace("unverified:", ""),
        email_verified: !sub.includes(":"),
      }),
    }),
  });
  const server = createServer(provider.callback()).listen(port, "127.0.0.1");
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
}

/** Follows the redirects and posts the provider's forms, as a browser would. */
async function signIn(team, login) {
  const jar = new Map();
  async function go(url, body) {
    const response = await fetch(String(url).replace("http://ide.test/", team.url), {
      method: body ? "POST" : "GET",
      body,
      redirect: "manual",
      headers: { cookie: [...jar.values()].join("; ") },
    });
    for (const cookie of response.headers.getSetCookie()) jar.set(cookie.split("=")[0], cookie.split(";")[0]);
    return response;
  }
  const started = await go(`${BASE_URL}sign-in/oidc`, JSON.stringify({ next: "/s/abc" }));
  if (!started.ok) return { failure: (await started.json()).message };
  let url = new URL((await started.json()).url, BASE_URL);
  while (!url.pathname.startsWith("/tools/ide/s/")) {
    let response = await go(url);
    if (response.ok) {
      const prompt = (await response.text()).match(/name="prompt" value="(\w+)"/)[1];
      response = await go(url, new URLSearchParams({ prompt, login, password: "any" }));
    }
    expect(response.headers.get("location"), await response.text()).toBeTruthy();
    url = new URL(response.headers.get("location"), url);
  }
  return { error: url.searchParams.get("error"), me: await (await go(`${BASE_URL}api/me`)).json() };
}

test("OIDC admits members, the invited and listed domains, by verified address only", async () => {
  const port = await freePort();
  const env = {
    WHEELHOUSE_OIDC_ISSUER: `http://127.0.0.1:${port}`,
    WHEELHOUSE_OIDC_CLIENT_ID: "wheelhouse",
    WHEELHOUSE_OIDC_CLIENT_SECRET: "dummy secret",
    WHEELHOUSE_LOG: "error",
    WHEELHOUSE_OIDC_DOMAINS: "Staff.test",
  };
  await expect(startApp({ team: true, env })).rejects.toThrow("--base-url");
  // A provider that is down at the start is picked up later.
  const team = await startTeam({ baseUrl: BASE_URL, env });
  expect((await signIn(team, "a@staff.test")).failure).toContain("cannot be reached");
  await startProvider(port);
  const { admin, workspaceId } = team;

  expect(await signIn(team, "stranger@example.test")).toMatchObject({ error: "not_invited", me: { success: false } });
  expect(await signIn(team, "unverified:a@staff.test")).toMatchObject({ error: "email_not_verified" });
  expect(await signIn(team, `unverified:${admin.email}`)).toMatchObject({ error: "account_not_linked" });
  expect(team.services.team.people()).toHaveLength(1);

  expect((await signIn(team, admin.email)).me.id).toBe(admin.id);
  expect((await signIn(team, "a@staff.test")).me).toMatchObject({ name: "From OIDC", workspaceId: null });
  await admin.api.people.invite.mutate({ email: "guest@example.test", membership: { workspaceId, role: "viewer" } });
  const { me } = await signIn(team, "guest@example.test");
  expect(me.workspaceId).toBe(workspaceId);
  expect((await admin.api.people.list.query()).invitations).toEqual([]);
  await admin.api.people.remove.mutate({ personId: me.id });
  expect((await signIn(team, "guest@example.test")).error).toBe("not_invited");
});
