import { posix } from "node:path";
import { pathToFileURL } from "node:url";
import type { ContentBlock, PromptCapabilities } from "@agentclientprotocol/sdk/unstable";
import type { PromptPart } from "@/server/agents/types";
import type { Conversation } from "./conversation";
import type { UploadFolder } from "./upload-copies";

export function textBlock(text: string): ContentBlock {
  return { type: "text", text };
}

/** Turns a message into what this agent can take. An upload that it cannot take inline is copied into `folder`. */
export async function toBlocks(
  parts: PromptPart[],
  takes: PromptCapabilities,
  folder: UploadFolder,
  { root, profile }: Conversation,
): Promise<ContentBlock[]> {
  // The model sees the address of an attachment, so its name is left readable.
  const uriOf = (path: string | null, name: string): string =>
    path === null ? `attachment:///${name}` : pathToFileURL(posix.join(root, path)).href;
  const blocks: ContentBlock[] = [];
  async function addCopy({ name, bytes }: { name: string; bytes: Uint8Array }): Promise<void> {
    const path = await folder.add(name, bytes);
    blocks.push(textBlock(`\nA temporary copy of the attached ${JSON.stringify(name)} is at ${path}\n`));
  }
  for (const [index, part] of parts.entries()) {
    if (part.type === "text" && part.upload && profile.uploads.alwaysCopy) {
      await addCopy(part.upload);
    } else if (part.type === "text") {
      // Some agents join blocks with nothing between them.
      blocks.push(textBlock(parts[index + 1]?.type === "text" ? `${part.text}\n\n` : part.text));
    } else if (part.type === "resource") {
      const { path, name, text } = part;
      blocks.push(
        takes.embeddedContext
          ? { type: "resource", resource: { uri: uriOf(path, name), mimeType: "text/plain", text } }
          : textBlock(`\n<attachment name=${JSON.stringify(path ?? name)}>\n${text}\n</attachment>\n`),
      );
    } else if (part.type === "link") {
      // Not a resource link: some agents then read all of a file that is too large, and one fails the whole session.
      blocks.push(textBlock(`\nAttached by reference: ${part.path} (${part.mime}, ${part.size} bytes)\n`));
    } else {
      const { name, mime: mimeType, bytes } = part;
      const asImage = takes.image && /^image\/(png|jpeg|gif|webp)$/.test(mimeType);
      const asPdf = takes.embeddedContext && profile.uploads.inlinePdf && mimeType === "application/pdf";
      if (profile.uploads.alwaysCopy || !(asImage || asPdf)) await addCopy(part);
      if (!asImage && !asPdf) continue;
      const data = Buffer.from(bytes).toString("base64");
      blocks.push(
        asImage && !profile.uploads.imagesAsResources
          ? { type: "image", mimeType, data }
          : { type: "resource", resource: { uri: uriOf(null, name), mimeType, blob: data } },
      );
    }
  }
  return profile.opensMentions ? withoutMentionsLast(blocks) : blocks;
}

/** The agent puts resources after all text, so a message that has one must end in one. */
function withoutMentionsLast(blocks: ContentBlock[]): ContentBlock[] {
  const resources = blocks.flatMap((block) =>
    block.type === "resource" && "text" in block.resource ? [block.resource.text] : [],
  );
  const last = resources.at(-1) ?? blocks.findLast((block) => block.type === "text")?.text ?? "";
  if (!last.includes("@")) return blocks;
  const end = "(End of the message.)";
  return [
    ...blocks,
    resources.length > 0 ? { type: "resource", resource: { uri: "end:", text: end } } : textBlock(end),
  ];
}
