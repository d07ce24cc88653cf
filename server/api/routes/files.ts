import { PersonFiles } from "@/server/files/person-files";
import { rawResponse, uploadedBytes } from "@/server/files/raw";
import { createRoutes, needs } from "../http";

const RAW = "/api/workspaces/:id/raw";

export const fileRoutes = createRoutes()
  .get(RAW, needs("view", "workspace"), ({ req, var: { services } }) => {
    const runner = services.workspaces.runner(req.param("id"));
    return rawResponse(runner, req.query("path") ?? "", req.raw, req.query("download") !== undefined);
  })
  .put(RAW, needs("edit", "workspace"), async ({ req, var: { services } }) => {
    const files = new PersonFiles(services, req.param("id"));
    await files.write(req.query("path") ?? "", uploadedBytes(req.raw), req.query("overwrite") !== undefined);
    return new Response(null, { status: 204 });
  });
