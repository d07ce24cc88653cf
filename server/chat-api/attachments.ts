import { AppError } from "@/lib/errors";
import type { Attachment } from "@/lib/session/inputs";
import type { Deps } from "@/server/services";
import type { ChatAttachment, ChatRequest } from "./request";

type Needs = Deps<"workspaces" | "uploads">;

/** A request's attachments, as those of a message. */
export async function toAttachments(deps: Needs, workspaceId: string, request: ChatRequest): Promise<Attachment[]> {
  const result: Attachment[] = [];
  for (const [index, { content }] of (request.attachments ?? []).entries()) {
    result.push(
      await convert(deps, workspaceId, content).catch((error: unknown) => {
        if (!(error instanceof AppError)) throw error;
        throw new AppError(
          error.code === "too_large" ? "too_large" : "bad_request",
          `attachments.${index}: ${error.message}`,
        );
      }),
    );
    if (content.description)
      result.push({
        kind: "snippet",
        label: `About ${content.filename || `attachment ${index + 1}`}`,
        text: content.description,
      });
  }
  const sources = request.data_source_attachments ?? [];
  if (sources.length > 0)
    result.push({
      kind: "snippet",
      label: "Data sources",
      text: ["<DATA_SOURCES>", ...sources, "</DATA_SOURCES>"].join("\n"),
    });
  return result;
}

async function convert(
  { workspaces, uploads }: Needs,
  workspaceId: string,
  { source, filename }: ChatAttachment["content"],
): Promise<Attachment> {
  switch (source.source_type) {
    case "FilePath": {
      const { files } = workspaces.runner(workspaceId);
      const path = await files.resolve(source.data.path);
      const found = await files.stat(path);
      if (!found) throw new AppError("bad_request", `There is no ${source.data.path} in the workspace.`);
      return { kind: found.kind, path };
    }
    case "Base64": {
      const { default: mime } = await import("mime");
      // An upload's type is told by its name.
      const name =
        filename && mime.getType(filename)
          ? filename
          : [filename || "attachment", mime.getExtension(source.data.mime_type)].filter(Boolean).join(".");
      return uploads.save(workspaceId, name, [Buffer.from(source.data.data, "base64")]);
    }
    case "Url":
      // The server fetches nothing for a caller. The agent can, and then passes the guard.
      return { kind: "snippet", label: filename || "Link", text: source.data.url };
  }
}
