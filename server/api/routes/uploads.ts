import { openAsBlob } from "node:fs";
import { MAX_UPLOAD_BYTES } from "@/lib/attachments";
import { AppError } from "@/lib/errors";
import { authorize } from "@/server/auth/authorize";
import { headersFor } from "@/server/files/raw";
import { uploadTooLarge } from "@/server/uploads";
import { createRoutes } from "../http";

export const uploadRoutes = createRoutes()
  /** The body is the file, and `?name=` its name. Answers with the attachment to put in a message. */
  .post("/api/workspaces/:id/uploads", async (c) => {
    const { services, actor } = c.var;
    authorize(actor, "run", c.req.param("id"));
    const workspace = services.workspaces.get(c.req.param("id"));
    const name = c.req.query("name") ?? "";
    if (Number(c.req.header("content-length")) > MAX_UPLOAD_BYTES) throw uploadTooLarge(name);
    return c.json(await services.uploads.save(workspace.id, name, c.req.raw.body ?? []), 201);
  })

  /** The bytes as they were uploaded, as a download. With `?picture`, a picture's scaled version, to be shown. */
  .get("/api/uploads/:id", async (c) => {
    const upload = await c.var.services.uploads.find(c.req.param("id"));
    if (!upload) throw new AppError("not_found", "This upload is no longer stored.");
    authorize(c.var.actor, "view", upload.workspaceId);
    const picture = c.req.query("picture") === undefined ? null : upload.pictureFile;
    const headers = headersFor(upload.name, picture ? upload.mime : "application/octet-stream", !picture);
    // An upload never changes.
    headers.set("Cache-Control", "private, max-age=86400");
    return new Response(await openAsBlob(picture ?? upload.file), { headers });
  });
