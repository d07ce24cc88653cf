import type { Context } from "hono";
import { authorize, type Right } from "@/server/auth/authorize";
import type { Session } from "@/server/sessions/session";
import { toMarkdown } from "@/server/sessions/transcript";
import { createRoutes, type HttpEnv } from "../http";

async function sessionOf(c: Context<HttpEnv>, right: Right): Promise<Session> {
  const session = await c.var.services.sessions.open(c.req.param("id") ?? "");
  authorize(c.var.actor, right, session.head.workspaceId);
  return session;
}

export const sessionRoutes = createRoutes()
  .get("/api/sessions/:id/blobs/:blob", async (c) => {
    const session = await sessionOf(c, "view");
    return c.text(await session.blob(c.req.param("blob")), 200, {
      "Cache-Control": "private, max-age=31536000, immutable",
    });
  })
  .get("/api/sessions/:id/export", async (c) => {
    const session = await sessionOf(c, "view");
    const title = session.head.title || "Session";
    return c.body(toMarkdown(title, await session.allTurns()), 200, {
      "Content-Type": "text/markdown; charset=utf-8",
      "Content-Disposition": `attachment; filename="session-${session.head.id}.md"`,
    });
  });
