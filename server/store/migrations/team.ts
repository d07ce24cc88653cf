import type { CreateTableBuilder, Migration } from "kysely";
import type { Role, ShareKind } from "@/lib/team";

export interface TeamTables {
  /** The `auth_` tables are better-auth's, with its column names. Only the columns that we use are typed. */
  auth_users: { id: string; name: string; email: string; admin: number };
  auth_keys: {
    id: string;
    referenceId: string;
    name: string | null;
    start: string | null;
    createdAt: string;
    expiresAt: string | null;
    lastRequest: string | null;
  };
  members: { workspace_id: string; person_id: string; role: Role };
  invitations: {
    email: string;
    digest: string;
    admin: number;
    workspace_id: string | null;
    role: Role | null;
    created_by: string;
    expires_at: number;
  };
  shares: {
    id: string;
    digest: string;
    sealed_token: string;
    workspace_id: string;
    session_id: string;
    kind: ShareKind;
    created_by: string;
    expires_at: number;
  };
}

/** Times are ISO 8601 text, and flags are 0 or 1, on both databases. */
const TIME = "text";

type Table = CreateTableBuilder<string, string>;

export const teamMigration: Migration = {
  async up(db) {
    const columns =
      (type: "text" | "integer", required: string[], optional: string[] = []) =>
      (table: Table): Table =>
        [...required, ...optional].reduce(
          (built, name) => built.addColumn(name, type, (c) => (required.includes(name) ? c.notNull() : c)),
          table,
        );
    const person = (name: string) => (table: Table) =>
      table.addColumn(name, "text", (c) => c.notNull().references("auth_users.id").onDelete("cascade"));
    const authTable = (name: string): Table =>
      db.schema
        .createTable(name)
        .addColumn("id", "text", (c) => c.primaryKey())
        .$call(columns(TIME, ["createdAt", "updatedAt"]));

    const tables = [
      authTable("auth_users")
        .addColumn("email", "text", (c) => c.notNull().unique())
        .$call(columns("text", ["name"], ["image"]))
        .$call(columns("integer", ["emailVerified", "admin"])),
      authTable("auth_sessions")
        .addColumn("token", "text", (c) => c.notNull().unique())
        .$call(person("userId"))
        .$call(columns("text", [], ["ipAddress", "userAgent"]))
        .$call(columns(TIME, ["expiresAt"])),
      authTable("auth_accounts")
        .$call(person("userId"))
        .$call(
          columns("text", ["accountId", "providerId"], ["accessToken", "refreshToken", "idToken", "scope", "password"]),
        )
        .$call(columns(TIME, [], ["accessTokenExpiresAt", "refreshTokenExpiresAt"]))
        .addUniqueConstraint("auth_accounts_identity", ["providerId", "accountId"]),
      authTable("auth_verifications")
        .$call(columns("text", ["identifier", "value"]))
        .$call(columns(TIME, ["expiresAt"])),
      authTable("auth_keys")
        .addColumn("key", "text", (c) => c.notNull().unique())
        .$call(person("referenceId"))
        .$call(columns("text", ["configId"], ["name", "start", "prefix", "permissions", "metadata"]))
        .$call(columns("integer", [], ["enabled", "remaining", "refillInterval", "refillAmount", "requestCount"]))
        .$call(columns("integer", [], ["rateLimitEnabled", "rateLimitTimeWindow", "rateLimitMax"]))
        .$call(columns(TIME, [], ["lastRefillAt", "lastRequest", "expiresAt"])),
      db.schema
        .createTable("members")
        .$call(person("person_id"))
        .$call(columns("text", ["workspace_id", "role"]))
        .addPrimaryKeyConstraint("members_key", ["workspace_id", "person_id"]),
      db.schema
        .createTable("invitations")
        .addColumn("email", "text", (c) => c.primaryKey())
        .$call(person("created_by"))
        .$call(columns("text", ["digest"], ["workspace_id", "role"]))
        .$call(columns("integer", ["admin"]))
        .addColumn("expires_at", "bigint", (c) => c.notNull()),
      db.schema
        .createTable("shares")
        .addColumn("id", "text", (c) => c.primaryKey())
        .$call(person("created_by"))
        .$call(columns("text", ["digest", "sealed_token", "workspace_id", "session_id", "kind"]))
        .addColumn("expires_at", "bigint", (c) => c.notNull()),
    ];
    for (const table of tables) await table.execute();
  },
};
