import { apiKey } from "@better-auth/api-key";
import { betterAuth } from "better-auth";
import { genericOAuth } from "better-auth/plugins/generic-oauth";
import { z } from "zod";
import { DAY_MS } from "@/lib/days";
import { MAX_NAME_CHARS, MAX_PASSWORD_CHARS, MIN_PASSWORD_CHARS } from "@/lib/team";
import { digestOf, newToken } from "@/server/digest";
import type { Deps } from "@/server/services";
import { isPostgres } from "@/server/store/engine";
import type { Report } from "./events";
import type { Invitations } from "./invitations";
import type { Oidc } from "./oidc";
import type { Roster } from "./roster";

const SIGN_IN_DAYS = 30;
const OIDC_PROVIDER = "oidc";

interface Parts {
  roster: Roster;
  invitations: Invitations;
  oidc: Oidc | null;
  report: Report;
}

export type Auth = Awaited<ReturnType<typeof createAuth>>;

/** We call it from our own routes. Of its own, only the OIDC callback is served, so it offers no sign-up. */
export async function createAuth(
  { config, db, log, settings, secrets }: Deps<"config" | "db" | "log" | "settings" | "secrets">,
  { roster, invitations, oidc, report }: Parts,
) {
  const stored = settings.define("team.secret", z.string().nullable(), null);
  const sealed = stored.get() ?? secrets.seal(newToken() + newToken());
  await stored.set(sealed);
  const secret = secrets.open(sealed);
  // These would overrule the options below.
  for (const name of Object.keys(process.env)) if (name.startsWith("BETTER_AUTH_")) delete process.env[name];

  return betterAuth({
    secret,
    baseURL: new URL("auth", config.baseUrl ?? "http://localhost/").href,
    // On PostgreSQL too: the type decides only how times and flags are written, and the tables are the same.
    database: { db, type: "sqlite", transaction: false },
    telemetry: { enabled: false },
    rateLimit: { enabled: false },
    logger: { log: (level, message) => log[level === "error" && oidc ? "warn" : "debug"](message) },
    onAPIError: { errorURL: config.baseUrl?.href },
    advanced: {
      database: { validateSchema: !isPostgres(db) },
      // Previews drop cookies that start like this. The rest tells two servers on one host apart.
      cookiePrefix: `wheelhouse_${digestOf(secret).slice(0, 8)}`,
      useSecureCookies: config.baseUrl?.protocol === "https:",
      defaultCookieAttributes: { path: config.baseUrl?.pathname ?? "/" },
    },
    emailAndPassword: { enabled: true, minPasswordLength: MIN_PASSWORD_CHARS, maxPasswordLength: MAX_PASSWORD_CHARS },
    session: { modelName: "auth_sessions", expiresIn: (SIGN_IN_DAYS * DAY_MS) / 1000, disableSessionRefresh: true },
    verification: { modelName: "auth_verifications" },
    account: {
      modelName: "auth_accounts",
      encryptOAuthTokens: true,
      // An account's address was chosen by an admin, not by whoever signed up.
      accountLinking: { requireLocalEmailVerified: false },
    },
    user: {
      modelName: "auth_users",
      additionalFields: { admin: { type: "boolean", input: false, defaultValue: false } },
      async validateUserInfo({ user, source }) {
        if (source.method !== "oauth" || source.action !== "create-user") return;
        if (!user.emailVerified) return { error: "email_not_verified" };
        const email = user.email?.toLowerCase() ?? "";
        const welcome = oidc?.domains.includes(email.split("@").at(-1) ?? "") || (await invitations.byEmail(email));
        if (welcome && !roster.isEmpty) return;
        report({ action: "sign_in.failed", actor: null, target: email, detail: "not invited" });
        return { error: "not_invited" };
      },
    },
    databaseHooks: {
      user: {
        create: {
          async before(user) {
            const name = (user.name?.replace(/\s+/g, " ").trim() || user.email).slice(0, MAX_NAME_CHARS);
            const admin = roster.isEmpty || Boolean((await invitations.byEmail(user.email))?.admin);
            return { data: { ...user, name, admin } };
          },
          async after({ id, name, email, admin }) {
            roster.add({ id, name, email, admin: Boolean(admin) });
            const offer = await invitations.byEmail(email);
            if (offer?.workspace_id) await roster.setRole(id, offer.workspace_id, offer.role);
            await invitations.spend(email);
            report({ action: "person.joined", actor: { id, name }, target: email });
          },
        },
      },
      session: {
        create: {
          async after({ userId }, context) {
            if (context?.path.startsWith("/callback"))
              report({ action: "sign_in", actor: roster.get(userId), detail: "OIDC" });
          },
        },
      },
    },
    plugins: [
      apiKey({
        schema: { apikey: { modelName: "auth_keys" } },
        defaultPrefix: "wh_",
        maximumNameLength: MAX_NAME_CHARS,
        startingCharactersConfig: { charactersLength: 8 },
        // Its default is ten requests a day.
        rateLimit: { enabled: false },
      }),
      genericOAuth({
        config: oidc
          ? [
              {
                providerId: OIDC_PROVIDER,
                discoveryUrl: oidc.discoveryUrl,
                clientId: oidc.clientId,
                clientSecret: oidc.clientSecret,
                // The one method that every provider must take.
                authentication: oidc.clientSecret ? "basic" : undefined,
                scopes: ["openid", "email", "profile"],
                requireIdTokenVerification: true,
                disableProviderLogout: true,
              },
            ]
          : [],
      }),
    ],
  });
}
