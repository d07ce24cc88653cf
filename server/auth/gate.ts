import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { parse, serialize } from "hono/utils/cookie";
import { z } from "zod";
import { PAGE_KEY_PARAMETER } from "@/lib/boot";
import { AppError } from "@/lib/errors";
import { SHARE_PARAMETER } from "@/lib/team";
import { newToken } from "@/server/digest";
import { bearerToken } from "@/server/incoming";
import type { Deps } from "@/server/services";
import { type Actor, owner } from "./authorize";

const COOKIE_SECONDS = 365 * 24 * 60 * 60;

/** Decides who gets in, for requests and sockets alike. */
export interface Gate {
  readonly token: string;
  readonly pageKey: string;
  /** Throws unless the request is addressed to us and, if a page made it, that page is ours. */
  checkOrigin(headers: IncomingHttpHeaders): void;
  /** Null for a stranger. On a team's server the token is no way in: it only makes the first admin. */
  identify(headers: IncomingHttpHeaders, query?: URLSearchParams): Promise<Actor | null>;
  isToken(candidate: string): boolean;
  /** Without a team. It is enough for the page and its code, and for no data. */
  hasCookie(headers: IncomingHttpHeaders): boolean;
  /** The value of a `Set-Cookie` header. */
  cookie(action: "sign-in" | "sign-out", headers: IncomingHttpHeaders): string;
}

export async function createGate({
  config,
  settings,
  secrets,
  team,
  audit,
}: Deps<"audit" | "config" | "settings" | "secrets" | "team">): Promise<Gate> {
  const stored = settings.define("auth.token", z.string().nullable(), null);
  const fixed = config.env.WHEELHOUSE_TOKEN?.trim();
  const sealed = fixed ? null : stored.get();
  const token = fixed || (sealed ? secrets.open(sealed) : newToken());
  if (!fixed && !sealed) await stored.set(secrets.seal(token));

  // Browsers send a host's cookies to all its ports, a dev server's included. So a call also takes a key that only our
  // own page has, and neither is the token.
  const derived = (purpose: string): string => createHmac("sha256", token).update(purpose).digest("base64url");
  const [cookieValue, pageKey] = [derived("browser"), derived("page")];
  const cookieName = (): string => `wheelhouse_${config.port}`;
  const isToken = (candidate: string): boolean => same(candidate.trim(), token);
  const hasCookie = ({ cookie = "" }: IncomingHttpHeaders): boolean =>
    !team && same(parse(cookie)[cookieName()] ?? "", cookieValue);
  const tokenHolder = (headers: IncomingHttpHeaders, query?: URLSearchParams): Actor | null =>
    isToken(keyIn(headers) ?? "") || (hasCookie(headers) && same(query?.get(PAGE_KEY_PARAMETER) ?? "", pageKey))
      ? owner()
      : null;

  return {
    token,
    pageKey,
    isToken,
    hasCookie,
    checkOrigin(headers) {
      const { host = "", origin } = headers;
      const name = URL.canParse(`http://${host}`) ? new URL(`http://${host}`).hostname : "";
      // An address cannot be rebound to us the way a name can.
      const isAddress = isIP(name.replace(/^\[|\]$/g, "")) !== 0;
      if (!isAddress && !["localhost", config.host.toLowerCase(), config.baseUrl?.hostname].includes(name)) {
        throw new AppError(
          "forbidden",
          `This server does not answer to "${host}". Start it with --base-url set to the address that people open.`,
        );
      }
      const ours = [`http://${host}`, `https://${host}`, config.baseUrl?.origin];
      const site = headers["sec-fetch-site"];
      const foreignPage =
        origin === undefined
          ? (site === "cross-site" || site === "same-site") && headers["sec-fetch-dest"] !== "document"
          : !ours.includes(origin);
      if (foreignPage) {
        throw new AppError(
          "forbidden",
          `Requests from ${origin ?? "another site"} are refused. If that is this server's public address, pass it as --base-url.`,
        );
      }
    },
    async identify(headers, query) {
      const actor = team
        ? await team.actors.identify(headers, query?.get(SHARE_PARAMETER))
        : tokenHolder(headers, query);
      if (!actor && keyIn(headers))
        audit.record({ kind: "sign_in", action: "sign_in.failed", outcome: "failed", detail: "API key" });
      return actor;
    },
    cookie: (action, headers) =>
      serialize(cookieName(), action === "sign-in" ? cookieValue : "", {
        httpOnly: true,
        sameSite: "Lax",
        path: "/",
        secure:
          config.baseUrl?.protocol === "https:" &&
          (headers.host === config.baseUrl.host || headers["x-forwarded-proto"] === "https"),
        maxAge: action === "sign-in" ? COOKIE_SECONDS : 0,
      }),
  };
}

/** The token or API key that a script sent. */
export function keyIn(headers: IncomingHttpHeaders): string | undefined {
  return (headers["x-api-key"]?.toString() || bearerToken(headers.authorization))?.trim();
}

function same(a: string, b: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(a), digest(b));
}
