import type { Context } from "hono";
import { html } from "hono/html";
import type { Boot } from "@/lib/boot";
import { AppError } from "@/lib/errors";
import { authorize } from "@/server/auth/authorize";
import type { Services } from "@/server/services";
import type { Workspace } from "@/server/workspaces/types";
import type { FrontEnd } from "./front-end";
import type { HttpEnv } from "./http";

/** The IDE's page, with the workspace that the address names written into it. */
export async function renderPage(c: Context<HttpEnv>, frontEnd: FrontEnd, base: string): Promise<Response> {
  const { services, actor } = c.var;
  const workspace = await workspaceFor(services, c.req.param("session"), c.req.query("workspace"));
  authorize(actor, "view", workspace.id);
  const boot: Boot = {
    version: services.config.version,
    me: { id: actor.id, name: actor.name },
    workspace,
    isHome: workspace.id === services.workspaces.home.id,
  };
  const page = await frontEnd.page();
  const json = JSON.stringify(boot).replaceAll("<", "\\u003c");
  const head = `<head>${html`<base href="${base}">`}`;
  const tail = `<script type="application/json" id="boot">${json}</script></head>`;
  return c.html(
    page.html.replace("<head>", () => head).replace("</head>", () => tail),
    200,
    {
      "Cache-Control": "no-store",
      "Content-Security-Policy": [
        "default-src 'self'",
        `script-src ${page.scriptPolicy}`,
        "style-src 'self' 'unsafe-inline'",
        "img-src 'self' data: blob:",
        "font-src 'self' data:",
        // The app preview has an origin of its own.
        "frame-src 'self' http: https:",
        "object-src 'none'",
        "base-uri 'self'",
        "form-action 'self'",
        "frame-ancestors 'none'",
      ].join("; "),
    },
  );
}

/** An address that names nothing opens the home workspace, where the chat says that the session is missing. */
async function workspaceFor(
  { sessions, workspaces }: Services,
  sessionId?: string,
  workspaceId?: string,
): Promise<Workspace> {
  try {
    const id = sessionId ? (await sessions.open(sessionId)).head.workspaceId : workspaceId;
    return id ? workspaces.get(id) : workspaces.home;
  } catch (error) {
    if (error instanceof AppError && error.code === "not_found") return workspaces.home;
    throw error;
  }
}
