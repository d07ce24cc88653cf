import type { RequestListener } from "node:http";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import { nanoid } from "nanoid";
import { AppError } from "@/lib/errors";
import { owner } from "@/server/auth/authorize";
import type { Gate } from "@/server/auth/gate";
import type { Services } from "@/server/services";
import { SESSION_TOOLS_PATH } from "@/server/session-tools";
import type { FrontEnd } from "./front-end";
import type { HttpEnv } from "./http";
import { httpFailure, WIRE_CODES } from "./http-errors";
import { scriptRoutes } from "./operations";
import { renderPage } from "./page";
import { fileRoutes } from "./routes/files";
import { uploadRoutes } from "./routes/uploads";
import { signInRoutes } from "./sign-in";

/** Every HTTP route, in the order that a request meets them. `base` is the public path, ending in `/`. */
export function createHttpApp(services: Services, gate: Gate, frontEnd: FrontEnd, base: string): Hono<HttpEnv> {
  const app = new Hono<HttpEnv>();
  app.get("/health", (c) => c.json({ status: "ok" }));
  app.use((c, next) => {
    gate.checkOrigin(c.env.incoming.headers);
    return next();
  });
  // Ahead of sign-in, since an agent brings a token of its own.
  app.all(`/${SESSION_TOOLS_PATH}`, (c) => services.sessionTools.serve(c.req.raw));
  app.route("/", signInRoutes(gate, base));
  app.use((c, next) => {
    c.set("services", services);
    c.set("actor", owner());
    return next();
  });

  app.get("/api/me", (c) =>
    c.json({ id: c.var.actor.id, name: c.var.actor.name, workspaceId: services.workspaces.home.id }),
  );
  for (const routes of [fileRoutes, uploadRoutes, scriptRoutes(base)]) app.route("/", routes);
  app.on("GET", ["/", "/s/:session", "/s/:session/"], (c) => renderPage(c, frontEnd, base));

  app.notFound(async (c) => {
    if (await frontEnd.serve(c.env.incoming, c.env.outgoing)) return RESPONSE_ALREADY_SENT;
    throw new AppError("not_found", `There is no ${c.req.method} ${c.req.path}.`);
  });
  app.onError((error) => {
    const { status, code, message } = httpFailure(error, services.log);
    return Response.json(
      { code: WIRE_CODES[code], message, detail: message, data: null, tid: nanoid(), success: false },
      { status },
    );
  });
  return app;
}

export function requestListener(app: Hono<HttpEnv>): RequestListener {
  const listener = getRequestListener((request, env) => app.fetch(request, env as HttpBindings), {
    overrideGlobalObjects: false,
  });
  return (request, response) => {
    response.setHeader("X-Content-Type-Options", "nosniff");
    response.setHeader("Referrer-Policy", "same-origin");
    void listener(request, response);
  };
}
