import { AppError } from "@/lib/errors";
import type { Person, Right, Role } from "@/lib/team";
import type { Deps } from "@/server/services";

const ROLE_RIGHTS: Record<Role, Right[]> = {
  viewer: ["watch", "view"],
  editor: ["watch", "view", "talk", "edit", "run"],
  owner: ["watch", "view", "talk", "edit", "run", "manage"],
};

/** Who has an account, and their roles. Read from memory, since every call asks, and written through. */
export class Roster {
  readonly #people = new Map<string, Person & { roles: Map<string, Role> }>();

  private constructor(private readonly deps: Deps<"db" | "workspaces">) {}

  static async load(deps: Deps<"db" | "workspaces">): Promise<Roster> {
    const roster = new Roster(deps);
    for (const row of await deps.db.selectFrom("auth_users").selectAll().execute()) {
      roster.add({ ...row, admin: Boolean(row.admin) });
    }
    for (const row of await deps.db.selectFrom("members").selectAll().execute()) {
      roster.#people.get(row.person_id)?.roles.set(row.workspace_id, row.role);
    }
    return roster;
  }

  get isEmpty(): boolean {
    return this.#people.size === 0;
  }

  list(): Person[] {
    return [...this.#people.keys()].map((id) => this.get(id)).sort((a, b) => a.name.localeCompare(b.name));
  }

  has(id: string): boolean {
    return this.#people.has(id);
  }

  get(id: string): Person {
    const { name, email, admin } = this.#entry(id);
    return { id, name, email, admin };
  }

  byEmail(email: string): Person | undefined {
    return this.list().find((person) => person.email === email);
  }

  /** The role that was given, which an admin does not need. */
  roleOf(id: string, workspaceId: string): Role | null {
    return this.#people.get(id)?.roles.get(this.#family(workspaceId)) ?? null;
  }

  can(id: string, right: Right, workspaceId: string | null): boolean {
    const person = this.#people.get(id);
    if (!person) return false;
    const role = workspaceId === null ? "viewer" : this.roleOf(id, workspaceId);
    return person.admin || (role !== null && ROLE_RIGHTS[role].includes(right));
  }

  /** For someone whom better-auth has just stored. */
  add({ id, name, email, admin }: Person): void {
    this.#people.set(id, { id, name, email, admin, roles: new Map() });
  }

  async rename(id: string, name: string): Promise<void> {
    this.#entry(id).name = name;
    await this.deps.db.updateTable("auth_users").set({ name }).where("id", "=", id).execute();
  }

  async setAdmin(id: string, admin: boolean): Promise<void> {
    if (!admin) this.#keepAnAdmin(id);
    this.#entry(id).admin = admin;
    await this.deps.db
      .updateTable("auth_users")
      .set({ admin: Number(admin) })
      .where("id", "=", id)
      .execute();
  }

  async setRole(id: string, workspaceId: string, role: Role | null): Promise<void> {
    const { roles } = this.#entry(id);
    const workspace_id = this.#family(workspaceId);
    if (role) {
      roles.set(workspace_id, role);
      await this.deps.db
        .insertInto("members")
        .values({ workspace_id, person_id: id, role })
        .onConflict((conflict) => conflict.columns(["workspace_id", "person_id"]).doUpdateSet({ role }))
        .execute();
    } else {
      roles.delete(workspace_id);
      await this.deps.db
        .deleteFrom("members")
        .where((eb) => eb.and({ workspace_id, person_id: id }))
        .execute();
    }
  }

  /** The database drops their sign-ins, keys, roles, invitations and links with them. */
  async remove(id: string): Promise<void> {
    this.#keepAnAdmin(id);
    this.#people.delete(id);
    await this.deps.db.deleteFrom("auth_users").where("id", "=", id).execute();
  }

  #entry(id: string): Person & { roles: Map<string, Role> } {
    const person = this.#people.get(id);
    if (!person) throw new AppError("not_found", "That person no longer has an account.");
    return person;
  }

  #keepAnAdmin(without: string): void {
    if (!this.list().some(({ id, admin }) => admin && id !== without))
      throw new AppError("conflict", "A team needs an admin. Make someone else an admin first.");
  }

  /** A worktree has its parent's roles. */
  #family(workspaceId: string): string {
    return this.deps.workspaces.find(workspaceId)?.parentId ?? workspaceId;
  }
}
