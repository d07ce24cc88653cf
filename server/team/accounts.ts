import { isAPIError } from "better-auth/api";
import PQueue from "p-queue";
import { DAY_MS } from "@/lib/days";
import { AppError } from "@/lib/errors";
import type { Actor } from "@/server/auth/authorize";
import type { Database } from "@/server/store/database";
import type { TeamTables } from "@/server/store/migrations/team";
import type { Actors } from "./actors";
import { Attempts } from "./attempts";
import type { Auth } from "./better-auth";
import type { Connections } from "./connections";
import type { Report } from "./events";
import type { Invitations } from "./invitations";
import type { Roster } from "./roster";

const MAX_KEYS = 100;

export type ApiKey = Omit<TeamTables["auth_keys"], "referenceId">;

interface Parts {
  db: Database;
  auth: Auth;
  roster: Roster;
  actors: Actors;
  invitations: Invitations;
  connections: Connections;
  report: Report;
}

interface Newcomer {
  name: string;
  email: string;
  password: string;
}

/** Passwords, sign-ins and API keys. What signs a browser in or out resolves to the headers that do so. */
export class Accounts {
  readonly #attempts = new Attempts();
  /** One at a time, so that a link makes one account. */
  readonly #arrivals = new PQueue({ concurrency: 1 });

  constructor(private readonly parts: Parts) {}

  createFirstAdmin(body: Newcomer): Promise<Headers> {
    return this.#arrivals.add(async () => {
      if (!this.parts.roster.isEmpty) throw new AppError("unauthorized", "This team already has an admin. Sign in.");
      return (await this.parts.auth.api.signUpEmail({ body, returnHeaders: true })).headers;
    });
  }

  accept(token: string, { name, password }: Omit<Newcomer, "email">, address: string): Promise<Headers> {
    const { db, auth, roster, invitations, connections, report } = this.parts;
    return this.#arrivals.add(async () => {
      const { email } = (await invitations.byToken(token)) ?? {};
      if (!email) throw new AppError("unauthorized", "This link has expired or was already used. Ask for a new one.");
      const person = roster.byEmail(email);
      if (!person)
        return (await auth.api.signUpEmail({ body: { name, email, password }, returnHeaders: true })).headers;
      await this.#setPassword(person.id, password);
      // Whoever had the account before could have made keys.
      await db.deleteFrom("auth_keys").where("referenceId", "=", person.id).execute();
      await invitations.spend(email);
      report({ action: "password.changed", actor: person, detail: "by reset link", address });
      connections.cut((pass) => pass.personId === person.id);
      return (await auth.api.signInEmail({ body: { email, password }, returnHeaders: true })).headers;
    });
  }

  signIn(body: Omit<Newcomer, "name">, address: string): Promise<Headers> {
    const { auth, report } = this.parts;
    return this.#attempts.limit(body.email, address, async () => {
      try {
        const { headers, response } = await auth.api.signInEmail({ body, returnHeaders: true });
        report({ action: "sign_in", actor: response.user, detail: "password", address });
        return headers;
      } catch (error) {
        if (!isAPIError(error) || error.statusCode >= 500) throw error;
        report({ action: "sign_in.failed", actor: null, target: body.email, address });
        throw new AppError("unauthorized", "The email address or the password is wrong.");
      }
    });
  }

  async signOut(actor: Actor, cookie: string): Promise<Headers> {
    const { auth, actors, connections, report } = this.parts;
    const signInId = this.#signInOf(actor);
    const { headers } = await auth.api.signOut({ headers: new Headers({ cookie }), returnHeaders: true });
    report({ action: "sign_out", actor });
    connections.cut((pass) => pass.signInId === signInId && pass !== actors.passOf(actor));
    return headers;
  }

  async hasPassword(personId: string): Promise<boolean> {
    return Boolean(await (await this.parts.auth.$context).internalAdapter.findCredentialAccount(personId));
  }

  /** Signs the person's other browsers out. */
  async changePassword(actor: Actor, current: string, next: string): Promise<void> {
    const { auth, roster, connections, report } = this.parts;
    const signInId = this.#signInOf(actor);
    const { internalAdapter, password } = await auth.$context;
    await this.#attempts.limit(roster.get(actor.id).email, signInId, async () => {
      const hash = (await internalAdapter.findCredentialAccount(actor.id))?.password;
      if (!hash || !(await password.verify({ hash, password: current })))
        throw new AppError("bad_request", "The current password is wrong.");
    });
    await this.#setPassword(actor.id, next, signInId);
    report({ action: "password.changed", actor });
    connections.cut((pass) => pass.personId === actor.id && pass.signInId !== undefined && pass.signInId !== signInId);
  }

  keys(personId: string): Promise<ApiKey[]> {
    return this.parts.db
      .selectFrom("auth_keys")
      .select(["id", "name", "start", "createdAt", "expiresAt", "lastRequest"])
      .where("referenceId", "=", personId)
      .orderBy("createdAt")
      .execute();
  }

  /** The key itself is not kept. */
  async createKey(actor: Actor, name: string, days: number | null): Promise<{ id: string; key: string }> {
    this.#signInOf(actor);
    if ((await this.keys(actor.id)).length >= MAX_KEYS)
      throw new AppError("too_large", `A person has at most ${MAX_KEYS} keys. Revoke some first.`);
    const expiresIn = days && (days * DAY_MS) / 1000;
    const { id, key } = await this.parts.auth.api.createApiKey({ body: { userId: actor.id, name, expiresIn } });
    this.parts.report({ action: "key.created", actor, target: name });
    return { id, key };
  }

  async revokeKey(actor: Actor, id: string): Promise<void> {
    const { db, connections, report } = this.parts;
    const revoked = await db
      .deleteFrom("auth_keys")
      .where((eb) => eb.and({ id, referenceId: actor.id }))
      .returning("name")
      .executeTakeFirst();
    if (!revoked) throw new AppError("not_found", "You have no such key.");
    report({ action: "key.revoked", actor, target: revoked.name ?? id });
    connections.cut(({ keyId }) => keyId === id);
  }

  /** Otherwise a leaked key could make another, and outlive its revocation. */
  #signInOf(actor: Actor): string {
    const signInId = this.parts.actors.passOf(actor)?.signInId;
    if (!signInId) throw new AppError("forbidden", "Do this in a signed-in browser. An API key cannot.");
    return signInId;
  }

  async #setPassword(userId: string, plain: string, keptSignIn?: string): Promise<void> {
    const { internalAdapter, password: hasher } = await this.parts.auth.$context;
    const password = await hasher.hash(plain);
    if (await this.hasPassword(userId)) await internalAdapter.updatePassword(userId, password);
    else await internalAdapter.createAccount({ userId, accountId: userId, providerId: "credential", password });
    for (const { id, token } of await internalAdapter.listSessions(userId)) {
      if (id !== keptSignIn) await internalAdapter.deleteSession(token);
    }
  }
}
