import { createEmitter } from "@/lib/emitter";
import type { Author } from "@/lib/session/types";
import type { Person, Role } from "@/lib/team";
import type { Deps } from "@/server/services";
import { Accounts } from "./accounts";
import { Actors } from "./actors";
import { type Auth, createAuth } from "./better-auth";
import { Connections } from "./connections";
import type { Report, TeamEvent } from "./events";
import { Invitations } from "./invitations";
import { type Oidc, readOidc } from "./oidc";
import { Roster } from "./roster";
import { Shares } from "./shares";

export type TeamDeps = Deps<"config" | "log" | "db" | "settings" | "secrets" | "workspaces">;

/** A change to a person cuts their sockets and streams, which connect again with the rights that are left. */
export interface Team {
  readonly auth: Auth;
  readonly oidc: Oidc | null;
  readonly roster: Pick<Roster, "isEmpty" | "get" | "byEmail" | "roleOf" | "can">;
  readonly actors: Actors;
  readonly accounts: Accounts;
  readonly invitations: Invitations;
  readonly shares: Shares;
  people(): Person[];
  onEvent(listener: (event: TeamEvent) => void): () => void;
  rename(personId: string, name: string): Promise<void>;
  setAdmin(by: Author, personId: string, admin: boolean): Promise<void>;
  setRole(by: Author, personId: string, workspaceId: string, role: Role | null): Promise<void>;
  /** What they wrote stays, under their name. */
  remove(by: Author, personId: string): Promise<void>;
}

export async function openTeam(deps: TeamDeps): Promise<Team> {
  const events = createEmitter<TeamEvent>();
  const report: Report = ({ actor, ...event }) =>
    events.emit({ ...event, actor: actor && { id: actor.id, name: actor.name } });
  const oidc = readOidc(deps.config);
  const connections = new Connections();
  const roster = await Roster.load(deps);
  const invitations = new Invitations(deps.db, report);
  const shares = new Shares(deps, connections, report);
  await shares.load();
  const auth = await createAuth(deps, { roster, invitations, oidc, report });
  const actors = new Actors({ auth, roster, shares, connections });

  /** A link or an invitation lasts only as long as its maker could make it again. */
  async function settle(by: Author | null, personId: string): Promise<void> {
    if (!roster.can(personId, "admin", null)) await invitations.dropMadeBy(personId);
    await shares.revoke(
      by,
      (share) => share.created_by === personId && !roster.can(personId, "run", share.workspace_id),
    );
    connections.cut((pass) => pass.personId === personId);
  }

  return {
    auth,
    oidc,
    roster,
    actors,
    invitations,
    shares,
    accounts: new Accounts({ db: deps.db, auth, roster, actors, invitations, connections, report }),
    people: () => roster.list(),
    onEvent: events.on,
    async rename(personId, name) {
      await roster.rename(personId, name);
      await settle(null, personId);
    },
    async setAdmin(by, personId, admin) {
      const { email } = roster.get(personId);
      await roster.setAdmin(personId, admin);
      report({ action: "role.changed", actor: by, target: email, detail: admin ? "admin" : "no longer admin" });
      await settle(by, personId);
    },
    async setRole(by, personId, workspaceId, role) {
      const { email } = roster.get(personId);
      await roster.setRole(personId, workspaceId, role);
      report({ action: "role.changed", actor: by, target: email, detail: role ?? "no access", workspaceId });
      await settle(by, personId);
    },
    async remove(by, personId) {
      const { email } = roster.get(personId);
      await roster.remove(personId);
      // An unused reset link would otherwise turn into an invitation.
      await invitations.spend(email);
      report({ action: "person.removed", actor: by, target: email });
      await settle(by, personId);
    },
  };
}
