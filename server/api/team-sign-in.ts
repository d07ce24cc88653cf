import { type Context, Hono } from "hono";
import { z } from "zod";
import { AppError } from "@/lib/errors";
import { type Entry, SHARE_PARAMETER } from "@/lib/team";
import type { Gate } from "@/server/auth/gate";
import type { Config } from "@/server/config";
import { readBody } from "@/server/incoming";
import type { Team } from "@/server/team";
import { TooManyAttempts } from "@/server/team/attempts";
import { emailSchema, nameSchema, passwordSchema } from "@/server/team/inputs";
import { clientAddress } from "./client-address";
import type { FrontEnd } from "./front-end";
import { type HttpEnv, needs, unguarded } from "./http";
import { parseBody } from "./operations/operation";
import { renderEntry } from "./page";
import { PAGE_PATH, pageAddress } from "./sign-in";

const MAX_FORM_BYTES = 1024 * 1024;
/** The sign-in page is drawn by the same scripts as the IDE. They are the same on every server. */
const PUBLIC_FILE = /^\/(_next\/static\/.*|icon\.svg|next-page)$/;

const signingIn = unguarded("It signs people in.");

/** Like `signInRoutes`, for a team. */
export function teamSignInRoutes(
  { team, config }: { team: Team; config: Config },
  gate: Gate,
  frontEnd: FrontEnd,
  base: string,
): Hono<HttpEnv> {
  const { accounts, roster } = team;
  const provider = team.oidc?.name ?? null;
  const form = async <Shape extends z.ZodRawShape>(c: Context<HttpEnv>, shape: Shape) =>
    z.object(shape).parse(parseBody(await readBody(c.env.incoming, MAX_FORM_BYTES)));
  const addressOf = (c: Context<HttpEnv>): string => clientAddress(c.env.incoming, config);

  async function entryFor(query: URLSearchParams): Promise<Entry> {
    const share = query.get(SHARE_PARAMETER);
    if (share && !team.shares.find(share)) return { page: "dead-link" };
    if (roster.isEmpty) return { page: "first-admin", hasToken: gate.isToken(query.get("token") ?? "") };
    if (!query.has("invitation")) return { page: "sign-in", provider };
    const { email } = (await team.invitations.byToken(query.get("invitation") ?? "")) ?? {};
    return email
      ? { page: "invitation", email, isReset: Boolean(roster.byEmail(email)), provider }
      : { page: "dead-link" };
  }

  return new Hono<HttpEnv>()
    .post("/sign-in", signingIn, async (c) => {
      const body = await form(c, { email: emailSchema, password: z.string().max(1024) });
      try {
        return withCookies(c, await accounts.signIn(body, addressOf(c))).json({});
      } catch (error) {
        if (!(error instanceof TooManyAttempts)) throw error;
        return c.json({ message: error.message }, 429, { "Retry-After": String(error.seconds) });
      }
    })
    .post("/sign-in/first-admin", signingIn, async (c) => {
      const shape = { token: z.string(), name: nameSchema, email: emailSchema, password: passwordSchema };
      const { token, ...body } = await form(c, shape);
      if (!gate.isToken(token)) throw new AppError("unauthorized", "That is not this server's token.");
      return withCookies(c, await accounts.createFirstAdmin(body)).json({});
    })
    .post("/sign-in/invitation", signingIn, async (c) => {
      const shape = { token: z.string(), name: nameSchema.default(""), password: passwordSchema };
      const { token, ...body } = await form(c, shape);
      return withCookies(c, await accounts.accept(token, body, addressOf(c))).json({});
    })
    .post("/sign-in/oidc", signingIn, async (c) => {
      if (!provider) throw new AppError("not_found", "This server has no OIDC provider.");
      const page = pageAddress((await form(c, { next: z.string().max(2048) })).next, base);
      const body = { provider: "oidc", callbackURL: page, errorCallbackURL: page };
      const { headers, response } = await team.auth.api.signInSocial({ body, returnHeaders: true }).catch((cause) => {
        throw new AppError("unavailable", `${provider} cannot be reached. The server's log has the details.`, {
          cause,
        });
      });
      return withCookies(c, headers).json({ url: response.url });
    })
    .get("/auth/callback/oidc", signingIn, (c) => {
      if (!provider) throw new AppError("not_found", "This server has no OIDC provider.");
      const url = `${config.baseUrl}auth/callback/oidc${new URL(c.req.url).search}`;
      return team.auth.handler(new Request(url, { headers: { cookie: c.req.header("cookie") ?? "" } }));
    })
    .use(async (c, next) => {
      const { pathname, searchParams } = new URL(c.req.url);
      const isRead = c.req.method === "GET";
      if (isRead && PUBLIC_FILE.test(pathname)) return c.notFound();
      const isPage = isRead && PAGE_PATH.test(pathname);
      const actor = await gate.identify(c.env.incoming.headers, searchParams);
      if (isPage && (!actor || searchParams.has("invitation")))
        return renderEntry(c, frontEnd, base, await entryFor(searchParams), 401);
      if (!actor)
        throw new AppError("unauthorized", "Sign in, or send an API key as Authorization: Bearer or x-api-key.");
      c.set("actor", actor);
      const { outgoing } = c.env;
      if (!outgoing.closed)
        outgoing.once(
          "close",
          actor.hold(() => outgoing.writableEnded || outgoing.destroy()),
        );
      return next();
    })
    .post("/sign-out", needs("view"), async (c) =>
      withCookies(c, await accounts.signOut(c.var.actor, c.req.header("cookie") ?? "")).redirect(base, 303),
    );
}

function withCookies(c: Context<HttpEnv>, headers: Headers): Context<HttpEnv> {
  for (const cookie of headers.getSetCookie()) c.header("Set-Cookie", cookie, { append: true });
  return c;
}
