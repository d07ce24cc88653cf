import { nanoid } from "nanoid";
import { AppError } from "@/lib/errors";
import type { Author } from "@/lib/session/types";
import type { ShareKind } from "@/lib/team";
import { digestOf, newToken } from "@/server/digest";
import type { Deps } from "@/server/services";
import type { TeamTables } from "@/server/store/migrations/team";
import type { Connections } from "./connections";
import type { Report } from "./events";

const MAX_LINKS_PER_SESSION = 100;

export type Share = TeamTables["shares"];

/** Links to single sessions. Read from memory and written through. */
export class Shares {
  readonly #byDigest = new Map<string, Share>();

  constructor(
    private readonly deps: Deps<"db" | "secrets">,
    private readonly connections: Connections,
    private readonly report: Report,
  ) {}

  async load(): Promise<void> {
    const { db } = this.deps;
    await db.deleteFrom("shares").where("expires_at", "<=", Date.now()).execute();
    for (const share of await db.selectFrom("shares").selectAll().execute()) this.#byDigest.set(share.digest, share);
  }

  find(token: string): Share | undefined {
    const share = this.#byDigest.get(digestOf(token));
    return share && this.isLive(share) ? share : undefined;
  }

  isLive(share: Share): boolean {
    return this.#byDigest.has(share.digest) && share.expires_at > Date.now();
  }

  of(sessionId: string): Share[] {
    return [...this.#byDigest.values()].filter((share) => share.session_id === sessionId && this.isLive(share));
  }

  tokenOf(share: Share): string {
    return this.deps.secrets.open(share.sealed_token);
  }

  async create(
    by: Author,
    link: { workspaceId: string; sessionId: string; kind: ShareKind; expiresAt: number },
  ): Promise<Share> {
    const { workspaceId, sessionId, kind, expiresAt } = link;
    if (this.of(sessionId).length >= MAX_LINKS_PER_SESSION)
      throw new AppError("too_large", `A session has at most ${MAX_LINKS_PER_SESSION} links. Revoke some first.`);
    const token = newToken();
    const share: Share = {
      id: nanoid(12),
      digest: digestOf(token),
      sealed_token: this.deps.secrets.seal(token),
      workspace_id: workspaceId,
      session_id: sessionId,
      kind,
      created_by: by.id,
      expires_at: expiresAt,
    };
    await this.deps.db.insertInto("shares").values(share).execute();
    this.#byDigest.set(share.digest, share);
    this.report({ action: "share.created", actor: by, target: share.id, detail: kind, workspaceId, sessionId });
    return share;
  }

  async revoke(by: Author | null, chosen: (share: Share) => boolean): Promise<void> {
    const ended = [...this.#byDigest.values()].filter(chosen);
    for (const { digest } of ended) this.#byDigest.delete(digest);
    for (const { id, kind, workspace_id: workspaceId, session_id: sessionId } of ended) {
      await this.deps.db.deleteFrom("shares").where("id", "=", id).execute();
      this.report({ action: "share.revoked", actor: by, target: id, detail: kind, workspaceId, sessionId });
      this.connections.cut(({ shareId }) => shareId === id);
    }
  }
}
