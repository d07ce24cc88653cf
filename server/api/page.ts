import type { Context } from "hono";
import { html } from "hono/html";
import type { Boot } from "@/lib/boot";
import { type Entry, RIGHTS, SHARE_PARAMETER } from "@/lib/team";
import type { Workspace } from "@/server/workspaces/types";
import type { FrontEnd } from "./front-end";
import type { HttpEnv } from "./http";

const BLANK: Omit<Boot, "team"> = {
  version: "",
  me: { id: "", name: "" },
  workspace: { id: "", name: "", root: "", parentId: null },
  isHome: true,
  rights: [],
};

/** The IDE's page, with the workspace that the address names written into it. */
export async function renderPage(c: Context<HttpEnv>, frontEnd: FrontEnd, base: string): Promise<Response> {
  const { services, actor } = c.var;
  const { team, config, sessions, workspaces } = services;
  const sessionId = c.req.param("session");
  const named = sessionId ? sessions.summary(sessionId)?.workspaceId : c.req.query("workspace");
  // An address that names nothing opens the first workspace, where the chat says that the session is missing.
  const workspace = workspaces.list().find(({ id }) => id === named) ?? firstWorkspace(c.var);
  const rights = RIGHTS.filter((right) => workspace && actor.can(right, workspace.id, sessionId));
  const common = { version: config.version, me: { id: actor.id, name: actor.name }, rights };

  if (team && (!workspace || !rights.includes("watch"))) {
    if (c.req.query(SHARE_PARAMETER)) return renderEntry(c, frontEnd, base, { page: "dead-link" }, 403);
    const admins = team.people().flatMap(({ admin, name }) => (admin ? [name] : []));
    const entry = { email: team.roster.get(actor.id).email, hasOthers: Boolean(firstWorkspace(c.var)), admins };
    return renderEntry(c, frontEnd, base, { page: "no-workspace", ...entry }, 403);
  }
  if (team && c.req.query(SHARE_PARAMETER)) {
    // A member to whom the link adds nothing gets the whole IDE.
    if (workspace && rights.every((right) => actor.can(right, workspace.id)))
      return c.redirect(sessionId ? `${base}s/${encodeURIComponent(sessionId)}` : base, 303);
    const shown = rights.filter((right) => right !== "view");
    return render(c, frontEnd, base, { ...BLANK, ...common, rights: shown, team: { shared: true } }, 200);
  }
  const boot: Boot = {
    ...common,
    workspace: workspace ?? workspaces.home,
    isHome: workspace?.id === workspaces.home.id,
    team: team && { shared: false, pods: workspaces.volumes !== null },
  };
  return render(c, frontEnd, base, boot, 200);
}

export function renderEntry(
  c: Context<HttpEnv>,
  frontEnd: FrontEnd,
  base: string,
  entry: Entry,
  status: 401 | 403,
): Promise<Response> {
  return render(c, frontEnd, base, { ...BLANK, team: { shared: false, entry } }, status);
}

/** The folder that the server was started on or, for someone without a role there, another that they can see. */
export function firstWorkspace({ services: { workspaces }, actor }: HttpEnv["Variables"]): Workspace | undefined {
  return [workspaces.home, ...workspaces.list()].find(({ id }) => actor.can("view", id));
}

async function render(
  c: Context<HttpEnv>,
  frontEnd: FrontEnd,
  base: string,
  boot: Boot,
  status: 200 | 401 | 403,
): Promise<Response> {
  const page = await frontEnd.page();
  const json = JSON.stringify(boot).replaceAll("<", "\\u003c");
  const view = boot.team?.entry ? "entry" : boot.team?.shared ? "shared" : "ide";
  const head = `<head>${html`<base href="${base}">`}`;
  const tail = `<script type="application/json" id="boot" data-view="${view}">${json}</script></head>`;
  return c.html(
    page.html.replace("<head>", () => head).replace("</head>", () => tail),
    status,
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
