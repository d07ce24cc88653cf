import type { Context } from "hono";
import { html } from "hono/html";
import { AppError } from "@/lib/errors";
import { type Gate, keyIn } from "@/server/auth/gate";
import type { Deps } from "@/server/services";
import { PLAIN_PAGE_POLICY, plainPage } from "./plain-page";

const RELOAD_SECONDS = 3;

/**
 * While the database is away, a script is told so in place of being kept waiting, and so is anyone whose sign-in would
 * have to be looked up. Open sockets stay, and a browser on a one-person server still gets its files and terminals.
 */
export function refusingInOutage(gate: Gate, { store, team }: Deps<"store" | "team">): Gate {
  return {
    ...gate,
    async identify(headers, query) {
      if (!store.isReachable() && (team || keyIn(headers)))
        throw new AppError("unavailable", "The server cannot reach its database. Try again in a moment.");
      return gate.identify(headers, query);
    },
  };
}

/** What a browser gets in place of the refusal. It loads the same address again until that works. */
export function outagePage(c: Context): Response | Promise<Response> {
  const card = html`<div role="status">
    <h1>Waiting for the database</h1>
    <p>The server cannot reach its database. This page reloads by itself when it is back.</p>
  </div>`;
  return c.html(plainPage("Waiting", card), 503, {
    Refresh: String(RELOAD_SECONDS),
    "Cache-Control": "no-store",
    "Content-Security-Policy": PLAIN_PAGE_POLICY,
  });
}
