import { type Context, Hono } from "hono";
import { PAGE_KEY_PARAMETER } from "@/lib/boot";
import { AppError } from "@/lib/errors";
import { owner } from "@/server/auth/authorize";
import type { Gate } from "@/server/auth/gate";
import { readBody } from "@/server/incoming";
import type { Deps } from "@/server/services";
import { clientAddress } from "./client-address";
import type { HttpEnv as Env } from "./http";
import { PLAIN_PAGE_POLICY } from "./plain-page";
import { signInPage } from "./sign-in-page";

/** The addresses that show the IDE. */
export const PAGE_PATH = /^\/(s\/[^/]+\/?)?$/;
/** Wheelhouse's own files, its API reference, and signing out. */
const WITHOUT_DATA = /^((GET|HEAD) \/(docs|_+next.*|(?!api\/|agent\/).*\.\w+)|POST \/sign-out)$/;
const MAX_FORM_BYTES = 1024 * 1024;

/** Where to go after signing in: `next` if it is one of our pages, else the first page. */
export function pageAddress(next: string, base: string): string {
  const target = URL.canParse(next, "http://localhost") ? new URL(next, "http://localhost") : null;
  return target && PAGE_PATH.test(target.pathname) ? base + target.pathname.slice(1) + target.search : base;
}

/** Lets signed-in requests through to the routes after it, and signs browsers in and out. */
export function signInRoutes({ audit, config }: Deps<"audit" | "config">, gate: Gate, base: string): Hono<Env> {
  const ask = (c: Context<Env>, next: string, wrongToken: boolean): Response | Promise<Response> =>
    c.html(signInPage({ base, next, wrongToken }), 401, { "Content-Security-Policy": PLAIN_PAGE_POLICY });

  const admit = (c: Context<Env>, token: string, next: string): Response | Promise<Response> => {
    const entry = { kind: "sign_in", detail: "token", address: clientAddress(c.env.incoming, config) } as const;
    if (!gate.isToken(token)) {
      audit.record({ ...entry, action: "sign_in.failed", outcome: "failed" });
      return ask(c, next, true);
    }
    audit.record({ ...entry, action: "sign_in", actor: owner() });
    c.header("Set-Cookie", gate.cookie("sign-in", c.env.incoming.headers));
    return c.redirect(`${pageAddress(next, base)}#${PAGE_KEY_PARAMETER}=${gate.pageKey}`, 303);
  };

  return new Hono<Env>()
    .post("/sign-in", async (c) => {
      const form = new URLSearchParams(await readBody(c.env.incoming, MAX_FORM_BYTES));
      return admit(c, form.get("token") ?? "", form.get("next") ?? "/");
    })
    .use(async (c, next) => {
      const url = new URL(c.req.url);
      const isPage = c.req.method === "GET" && PAGE_PATH.test(url.pathname);
      const token = url.searchParams.get("token");
      url.searchParams.delete("token");
      if (isPage && token !== null) return admit(c, token, url.pathname + url.search);
      const { headers } = c.env.incoming;
      const needsNoKey = isPage || WITHOUT_DATA.test(`${c.req.method} ${c.req.path}`);
      const actor = needsNoKey && gate.hasCookie(headers) ? owner() : await gate.identify(headers, url.searchParams);
      if (actor) {
        c.set("actor", actor);
        return next();
      }
      if (isPage) return ask(c, url.pathname + url.search, false);
      // A page that has lost its key gets another only by signing in again.
      if (url.searchParams.has(PAGE_KEY_PARAMETER))
        c.env.outgoing.setHeader("Set-Cookie", gate.cookie("sign-out", headers));
      throw new AppError("unauthorized", "Sign in, or send the token as Authorization: Bearer or x-api-key.");
    })
    .post("/sign-out", (c) => {
      c.header("Set-Cookie", gate.cookie("sign-out", c.env.incoming.headers));
      return c.redirect(base, 303);
    });
}
