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

type LossHook = (personId: string, workspaceIds: string[]) => Promise<void>;

/** A change to a person cuts their sockets and streams, which connect again with the rights that are left. */
export interface Team {
  readonly auth: Auth;
  readonly oidc: Oidc | null;
  readonly roster: Pick<Roster, "isEmpty" | "has" | "get" | "byEmail" | "roleOf" | "can">;
  readonly actors: Actors;
  readonly accounts: Accounts;
  readonly invitations: Invitations;
  readonly shares: Shares;
  people(): Person[];
  onEvent(listener: (event: TeamEvent) => void): () => void;
  /** Runs when a person can no longer run code in these workspaces. The change waits for it. */
  afterLoss(hook: LossHook): void;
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

  const lossHooks: LossHook[] = [];
  const workspaceIds = (): string[] => deps.workspaces.list().map(({ id }) => id);
  const runsIn = (personId: string): string[] => workspaceIds().filter((id) => roster.can(personId, "run", id));

  /** A link or an invitation lasts only as long as its maker could make it again. */
  async function settle(by: Author | null, personId: string, ranIn: string[] = []): Promise<void> {
    if (!roster.can(personId, "admin", null)) await invitations.dropMadeBy(personId);
    await shares.revoke(
      by,
      (share) => share.created_by === personId && !roster.can(personId, "run", share.workspace_id),
    );
    const lost = ranIn.filter((id) => !roster.can(personId, "run", id));
    const cut = (): void => connections.cut((pass) => pass.personId === personId);
    // Ending an agent can take seconds. Only someone who waits for the answer keeps their connection that long.
    if (by?.id !== personId) cut();
    if (lost.length > 0) for (const hook of lossHooks) await hook(personId, lost);
    if (by?.id === personId) cut();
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
    afterLoss: (hook) => void lossHooks.push(hook),
    async rename(personId, name) {
      await roster.rename(personId, name);
      await settle(null, personId);
    },
    async setAdmin(by, personId, admin) {
      const { email } = roster.get(personId);
      const ranIn = runsIn(personId);
      await roster.setAdmin(personId, admin);
      report({ action: "role.changed", actor: by, target: email, detail: admin ? "admin" : "no longer admin" });
      await settle(by, personId, ranIn);
    },
    async setRole(by, personId, workspaceId, role) {
      const { email } = roster.get(personId);
      const ranIn = runsIn(personId);
      await roster.setRole(personId, workspaceId, role);
      report({ action: "role.changed", actor: by, target: email, detail: role ?? "no access", workspaceId });
      await settle(by, personId, ranIn);
    },
    async remove(by, personId) {
      const { email } = roster.get(personId);
      await roster.remove(personId);
      // An unused reset link would otherwise turn into an invitation.
      await invitations.spend(email);
      report({ action: "person.removed", actor: by, target: email });
      // A link lets someone work where they have no role.
      await settle(by, personId, workspaceIds());
    },
  };
}
