import type { Role } from "@/lib/team";
import { connect } from "./client";
import { TOKEN } from "./workspace";

export const PASSWORD = "a test password";

export function postJson(url: string, path: string, body: object, headers = {}) {
  return fetch(new URL(`.${path}`, url), { method: "POST", body: JSON.stringify(body), headers });
}

export function cookieOf(response: Response) {
  return response.headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");
}

/** Makes the first admin of a team's server that has just started, in this process or another. */
export async function foundTeam(url: string) {
  const clients: ReturnType<typeof connect>[] = [];
  let joined = 0;

  /** A client with any headers and query, such as an API key or a share link's token. */
  function client(headers: Record<string, string>, query?: Record<string, string>) {
    const made = connect(url, query, headers);
    clients.push(made);
    return made;
  }

  async function arrive(path: string, body: { email: string } & Record<string, string>) {
    const response = await postJson(url, path, { password: PASSWORD, ...body });
    if (!response.ok) throw new Error(await response.text());
    const cookie = cookieOf(response);
    const made = client({ cookie });
    const me: { id: string; name: string } = await (await made.fetch("/api/me")).json();
    return { ...made, ...me, cookie, email: body.email };
  }

  const first = await arrive("/sign-in/first-admin", { token: TOKEN, name: "Admin", email: "admin@example.test" });
  const { workspaceId }: { workspaceId: string } = await (await first.fetch("/api/me")).json();
  const admin = { ...first, workspaceId };
  return {
    admin,
    client,
    /** Another browser of someone who has an account. */
    signIn: async (email: string) => ({ ...(await arrive("/sign-in", { email })), workspaceId }),
    /** With a null role, the person has an account and no workspace. */
    async join(role: Role | null, name = `${role ?? "outsider"} ${++joined}`) {
      const email = `person${++joined}@example.test`;
      const token = await admin.api.people.invite.mutate({ email, membership: role && { workspaceId, role } });
      return { ...(await arrive("/sign-in/invitation", { token, name, email })), workspaceId };
    },
    disconnectAll() {
      for (const made of clients) made.disconnect();
    },
  };
}
