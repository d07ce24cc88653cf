import { DAY_MS } from "@/lib/days";
import type { Author } from "@/lib/session/types";
import { INVITATION_DAYS, type Role } from "@/lib/team";
import { digestOf, newToken } from "@/server/digest";
import type { Database } from "@/server/store/database";
import type { TeamTables } from "@/server/store/migrations/team";
import type { Report } from "./events";

export type Invitation = TeamTables["invitations"];

export interface Offer {
  email: string;
  admin: boolean;
  membership: { workspaceId: string; role: Role } | null;
}

/** One open invitation per address. For an address that has an account, it sets a new password. */
export class Invitations {
  constructor(
    private readonly db: Database,
    private readonly report: Report,
  ) {}

  /** Resolves to the link's token, which is not kept. */
  async create(by: Author, { email, admin, membership }: Offer): Promise<string> {
    const token = newToken();
    const row: Invitation = {
      email,
      digest: digestOf(token),
      admin: Number(admin),
      workspace_id: membership?.workspaceId ?? null,
      role: membership?.role ?? null,
      created_by: by.id,
      expires_at: Date.now() + INVITATION_DAYS * DAY_MS,
    };
    await this.db
      .insertInto("invitations")
      .values(row)
      .onConflict((conflict) => conflict.column("email").doUpdateSet(row))
      .execute();
    const detail = admin ? "admin" : membership?.role;
    this.report({
      action: "invitation.created",
      actor: by,
      target: email,
      detail,
      workspaceId: membership?.workspaceId,
    });
    return token;
  }

  list(): Promise<Invitation[]> {
    return this.#open().orderBy("email").execute();
  }

  byToken(token: string): Promise<Invitation | undefined> {
    return this.#open().where("digest", "=", digestOf(token)).executeTakeFirst();
  }

  byEmail(email: string): Promise<Invitation | undefined> {
    return this.#open().where("email", "=", email).executeTakeFirst();
  }

  /** False if it was gone already. */
  async spend(email: string): Promise<boolean> {
    return (await this.db.deleteFrom("invitations").where("email", "=", email).executeTakeFirst()).numDeletedRows > 0;
  }

  async revoke(by: Author, email: string): Promise<void> {
    if (await this.spend(email)) this.report({ action: "invitation.revoked", actor: by, target: email });
  }

  async dropMadeBy(personId: string): Promise<void> {
    await this.db.deleteFrom("invitations").where("created_by", "=", personId).execute();
  }

  #open() {
    return this.db.selectFrom("invitations").selectAll().where("expires_at", ">", Date.now());
  }
}
