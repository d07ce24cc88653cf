import type { RequestListener } from "node:http";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import { nanoid } from "nanoid";
import { AppError } from "@/lib/errors";
import type { Gate } from "@/server/auth/gate";
import type { Services } from "@/server/services";
import { SESSION_TOOLS_PATH } from "@/server/session-tools";
import { MODEL_PROXY_PATH } from "@/server/usage";
import type { FrontEnd } from "./front-end";
import { checks, type HttpEnv, needs, unguarded } from "./http";
import { httpFailure, WIRE_CODES } from "./http-errors";
import { observeRequests } from "./observe";
import { scriptRoutes } from "./operations";
import { outagePage } from "./outage";
import { firstWorkspace, renderPage } from "./page";
import { fileRoutes } from "./routes/files";
import { opsRoutes } from "./routes/ops";
import { uploadRoutes } from "./routes/uploads";
import { signInRoutes } from "./sign-in";

/** Every HTTP route, in the order that a request meets them. `base` is the public path, ending in `/`. */
export async function createHttpApp(
  services: Services,
  gate: Gate,
  frontEnd: FrontEnd,
  base: string,
): Promise<Hono<HttpEnv>> {
  const { team, config } = services;
  const app = new Hono<HttpEnv>();
  app.get("/health", unguarded("It says only that the server is up."), (c) => c.json({ status: "ok" }));
  app.get("/ready", unguarded("It says only that this is no standby."), (c) => c.json({ status: "ok" }));
  app.use(observeRequests(services));
  app.use((c, next) => {
    gate.checkOrigin(c.env.incoming.headers);
    return next();
  });
  app.all(`/${SESSION_TOOLS_PATH}`, unguarded("An agent brings a token of its own."), (c) =>
    services.sessionTools.serve(c.req.raw),
  );
  app.all(`/${MODEL_PROXY_PATH}/*`, unguarded("An agent brings a token of its own"), async (c) => {
    await services.usage.proxy(c.env.incoming, c.env.outgoing);
    return RESPONSE_ALREADY_SENT;
  });
  app.route(
    "/",
    team
      ? (await import("./team-sign-in")).teamSignInRoutes({ team, config }, gate, frontEnd, base)
      : signInRoutes(services, gate, base),
  );
  app.use((c, next) => {
    c.set("services", services);
    return next();
  });

  app.get("/api/me", needs("watch"), (c) =>
    c.json({ id: c.var.actor.id, name: c.var.actor.name, workspaceId: firstWorkspace(c.var)?.id ?? null }),
  );
  for (const routes of [fileRoutes, opsRoutes, uploadRoutes, scriptRoutes(base)]) app.route("/", routes);
  app.get("/", checks("view", "workspace"), (c) => renderPage(c, frontEnd, base));
  app.on("GET", ["/s/:session", "/s/:session/"], checks("watch", "session"), (c) => renderPage(c, frontEnd, base));

  app.notFound(async (c) => {
    if (await frontEnd.serve(c.env.incoming, c.env.outgoing)) return RESPONSE_ALREADY_SENT;
    throw new AppError("not_found", `There is no ${c.req.method} ${c.req.path}.`);
  });
  app.onError((error, c) => {
    const { status, code, message } = httpFailure(error, services.log);
    const wantsPage = c.req.method === "GET" && c.req.header("accept")?.includes("text/html");
    if (wantsPage && code === "unavailable" && !services.store.isReachable()) return outagePage(c);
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
