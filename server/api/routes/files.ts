import { AppError } from "@/lib/errors";
import { MAX_FILE_UPLOAD_BYTES } from "@/lib/files";
import { PersonFiles } from "@/server/files/person-files";
import { rawResponse } from "@/server/files/raw";
import { createRoutes, needs } from "../http";
import { uploadedBytes } from "../uploaded-bytes";

const RAW = "/api/workspaces/:id/raw";

const tooLarge = (): AppError => new AppError("too_large", "A file can be uploaded up to 2 GiB.");

export const fileRoutes = createRoutes()
  .get(RAW, needs("view", "workspace"), ({ req, var: { services } }) => {
    const runner = services.workspaces.runner(req.param("id"));
    return rawResponse(runner, req.query("path") ?? "", req.raw, req.query("download") !== undefined);
  })
  .put(RAW, needs("edit", "workspace"), async (c) => {
    const files = new PersonFiles(c.var.services, c.req.param("id"));
    const bytes = uploadedBytes(c, MAX_FILE_UPLOAD_BYTES, tooLarge);
    await files.write(c.req.query("path") ?? "", bytes, c.req.query("overwrite") !== undefined);
    return new Response(null, { status: 204 });
  });
