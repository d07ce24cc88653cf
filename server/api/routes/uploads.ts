import { openAsBlob } from "node:fs";
import { MAX_UPLOAD_BYTES } from "@/lib/attachments";
import { AppError } from "@/lib/errors";
import { attachmentsOf } from "@/lib/session/message";
import { SHARE_PARAMETER } from "@/lib/team";
import { authorize } from "@/server/auth/authorize";
import { headersFor } from "@/server/files/raw";
import { uploadTooLarge } from "@/server/uploads";
import { checks, createRoutes, type HttpEnv, needs } from "../http";
import { uploadedBytes } from "../uploaded-bytes";

/** Whether the upload is part of the conversation that a share link shows. */
async function isShared({ services }: HttpEnv["Variables"], uploadId: string, token?: string): Promise<boolean> {
  const share = token && services.team?.shares.find(token);
  // A message can name any upload, also another workspace's.
  if (!share || !(await services.uploads.findFor(share.workspace_id, uploadId))) return false;
  const session = await services.sessions.open(share.session_id);
  const attachments = (await session.allTurns()).flatMap(attachmentsOf);
  return (
    session.head.workspaceId === share.workspace_id &&
    attachments.some((item) => item.kind === "upload" && item.id === uploadId)
  );
}

export const uploadRoutes = createRoutes()
  /** The body is the file, and `?name=` its name. Answers with the attachment to put in a message. */
  .post("/api/workspaces/:id/uploads", needs("run", "workspace"), async (c) => {
    const { services } = c.var;
    const workspace = services.workspaces.get(c.req.param("id"));
    const name = c.req.query("name") ?? "";
    const bytes = uploadedBytes(c, MAX_UPLOAD_BYTES, () => uploadTooLarge(name));
    return c.json(await services.uploads.save(workspace.id, name, bytes), 201);
  })

  /** The bytes as they were uploaded, as a download. With `?picture`, a picture's scaled version, to be shown. */
  .get("/api/uploads/:id", checks("watch", "session"), async (c) => {
    const upload = await c.var.services.uploads.find(c.req.param("id"));
    if (!upload) throw new AppError("not_found", "This upload is no longer stored.");
    if (!(await isShared(c.var, c.req.param("id"), c.req.query(SHARE_PARAMETER))))
      authorize(c.var.actor, "view", upload.workspaceId);
    const picture = c.req.query("picture") === undefined ? null : upload.pictureFile;
    const headers = headersFor(upload.name, picture ? upload.mime : "application/octet-stream", !picture);
    // An upload never changes.
    headers.set("Cache-Control", "private, max-age=86400");
    return new Response(await openAsBlob(picture ?? upload.file), { headers });
  });
