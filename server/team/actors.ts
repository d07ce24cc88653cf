import type { IncomingHttpHeaders } from "node:http";
import { nanoid } from "nanoid";
import type { Actor } from "@/server/auth/authorize";
import { keyIn } from "@/server/auth/gate";
import { cookieValues } from "@/server/incoming";
import type { Auth } from "./better-auth";
import type { Connections, Pass } from "./connections";
import type { Roster } from "./roster";
import type { Share, Shares } from "./shares";

/** Turns a cookie, an API key or a share link into an actor. */
export class Actors {
  /** Kept beside the actor, which is stored as a message's author. */
  readonly #passes = new WeakMap<Actor, Pass>();

  constructor(private readonly parts: { auth: Auth; roster: Roster; shares: Shares; connections: Connections }) {}

  /** A link that has ended admits nobody, signed in or not. */
  async identify(headers: IncomingHttpHeaders, shareToken?: string | null): Promise<Actor | null> {
    const { connections, shares, roster } = this.parts;
    const { epoch } = connections;
    const pass = await this.#passIn(headers);
    if (connections.epoch !== epoch) return this.identify(headers, shareToken);
    const account = pass?.personId && roster.has(pass.personId) ? pass : null;
    if (!shareToken) return account && this.#actor(account);
    const share = shares.find(shareToken);
    // Messages and answers need an author, so a link to take part needs an account.
    if (!share || (share.kind === "talk" && !account)) return null;
    const expiresAt = Math.min(share.expires_at, account?.expiresAt ?? Number.POSITIVE_INFINITY);
    return this.#actor({ ...account, shareId: share.id, expiresAt }, share);
  }

  passOf(actor: Actor): Pass | undefined {
    return this.#passes.get(actor);
  }

  #actor(pass: Pass, share?: Share): Actor {
    const { roster, shares, connections } = this.parts;
    const { personId } = pass;
    const actor: Actor = {
      id: personId ?? `guest:${nanoid(8)}`,
      name: personId ? roster.get(personId).name : "Guest",
      hasLink: share !== undefined,
      can(right, workspaceId, sessionId) {
        if (personId && roster.can(personId, right, workspaceId)) return true;
        if (!share || !shares.isLive(share)) return false;
        if (workspaceId === null) return right === "watch";
        const isShared = workspaceId === share.workspace_id && sessionId === share.session_id;
        return isShared && (right === "watch" || right === share.kind);
      },
      hold: (cut) => connections.hold(pass, cut),
    };
    this.#passes.set(actor, pass);
    return actor;
  }

  async #passIn(headers: IncomingHttpHeaders): Promise<Pass | null> {
    const { auth } = this.parts;
    const key = keyIn(headers);
    if (key) {
      const found = (await auth.api.verifyApiKey({ body: { key } })).key;
      const expiresAt = found?.expiresAt?.getTime() ?? Number.POSITIVE_INFINITY;
      return found && { personId: found.referenceId, keyId: found.id, expiresAt };
    }
    const { cookie = "" } = headers;
    // A page on another port of this host can plant a second cookie, to have someone work in its author's account.
    if (cookieValues(cookie, (await auth.$context).authCookies.sessionToken.name).length !== 1) return null;
    const found = await auth.api.getSession({ headers: new Headers({ cookie }) });
    return (
      found && { personId: found.user.id, signInId: found.session.id, expiresAt: found.session.expiresAt.getTime() }
    );
  }
}
