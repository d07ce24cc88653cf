import { AppError } from "@/lib/errors";
import type { Config } from "@/server/config";

export interface Oidc {
  name: string;
  discoveryUrl: string;
  clientId: string;
  clientSecret: string | undefined;
  /** Anyone with a verified address at one of these gets an account without an invitation. */
  domains: string[];
}

export function readOidc({ env, baseUrl }: Config): Oidc | null {
  const read = (name: string): string | undefined => env[`WHEELHOUSE_OIDC_${name}`]?.trim() || undefined;
  const issuer = read("ISSUER");
  const clientId = read("CLIENT_ID");
  if (!issuer && !clientId) return null;
  if (!issuer || !/^https?:\/\//.test(issuer) || !URL.canParse(issuer))
    throw new AppError("bad_request", "WHEELHOUSE_OIDC_ISSUER must be an http or https address.");
  if (!clientId) throw new AppError("bad_request", "WHEELHOUSE_OIDC_ISSUER needs WHEELHOUSE_OIDC_CLIENT_ID.");
  if (!baseUrl) throw new AppError("bad_request", "OIDC needs --base-url, so that the provider can send people back.");
  return {
    name: read("NAME") ?? new URL(issuer).hostname,
    discoveryUrl: `${issuer.replace(/\/+$/, "")}/.well-known/openid-configuration`,
    clientId,
    clientSecret: read("CLIENT_SECRET"),
    domains:
      read("DOMAINS")
        ?.toLowerCase()
        .match(/[^\s,@]+/g) ?? [],
  };
}
