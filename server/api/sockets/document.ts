import { createDecoder, readAny } from "lib0/decoding";
import { createEncoder, toUint8Array, writeAny } from "lib0/encoding";
import { z } from "zod";
import { type ClientMessage, type Frame, MAX_TEXT_BYTES, type ServerMessage } from "@/lib/documents/protocol";
import { AppError, messageOf } from "@/lib/errors";
import { authorize } from "@/server/auth/authorize";
import { UnreadableFile } from "@/server/documents/text-file";
import type { DocumentHandle } from "@/server/documents/viewer";
import type { SocketHandler } from "../socket";

const MAX_OPEN_DOCUMENTS = 500;
/** A page that falls this far behind is cut off. It reconnects and fetches only what it lacks. */
const MAX_UNSENT_BYTES = 10 * MAX_TEXT_BYTES;

const bytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array);
const position = bytes.refine(({ length }) => length <= 64);

const messageSchema: z.ZodType<ClientMessage> = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("open"),
    path: z.string(),
    known: z.object({ epoch: z.string(), vector: bytes }).nullable(),
    seed: z.string().nullable(),
  }),
  z.object({ type: z.literal("update"), seq: z.int(), update: bytes, ancestor: z.string().nullable() }),
  z.object({ type: z.literal("presence"), cursor: z.object({ anchor: position, head: position }).nullable() }),
  z.object({
    type: z.literal("action"),
    id: z.int(),
    action: z.discriminatedUnion("kind", [
      z.object({ kind: z.enum(["save", "revert"]) }),
      z.object({ kind: z.literal("resolve"), ids: z.array(z.string()), choice: z.enum(["ours", "theirs", "both"]) }),
    ]),
  }),
  z.object({ type: z.literal("close") }),
]);

const frameSchema = z.union([z.literal("ping"), z.object({ channel: z.int(), message: messageSchema })]);

/** Carries every document that one page has open. */
export const documentSocket: SocketHandler = (socket, query, { actor, services }) => {
  const workspaceId = query.get("workspaceId") ?? "";
  services.workspaces.get(workspaceId);
  /** A channel's handle is null until its document has loaded. */
  const channels = new Map<number, { handle: DocumentHandle | null }>();

  function send(frame: Frame<ServerMessage>): void {
    const encoder = createEncoder();
    writeAny(encoder, frame as Parameters<typeof writeAny>[1]);
    if (socket.bufferedAmount > MAX_UNSENT_BYTES) socket.terminate();
    else socket.send(toUint8Array(encoder));
  }

  function close(channel: number): void {
    channels.get(channel)?.handle?.detach();
    channels.delete(channel);
  }

  async function open(channel: number, { path, known, seed }: Extract<ClientMessage, { type: "open" }>): Promise<void> {
    close(channel);
    const entry: { handle: DocumentHandle | null } = { handle: null };
    const current = (): boolean => channels.get(channel) === entry;
    channels.set(channel, entry);
    try {
      if (channels.size > MAX_OPEN_DOCUMENTS) {
        throw new AppError("too_large", `A page can have ${MAX_OPEN_DOCUMENTS} files open. Close some first.`);
      }
      const canEdit = actor.can("edit", workspaceId);
      entry.handle = await services.documents.attach(workspaceId, path, {
        name: actor.name,
        canEdit,
        known,
        seed: canEdit ? seed : null,
        send: (message) => current() && send({ channel, message }),
      });
      if (!current()) entry.handle.detach();
    } catch (error) {
      if (!current()) return;
      channels.delete(channel);
      const reason = error instanceof UnreadableFile ? error.reason : "error";
      send({ channel, message: { type: "refused", reason, message: messageOf(error) } });
    }
  }

  function receive(channel: number, message: ClientMessage): void {
    const handle = channels.get(channel)?.handle;
    if (message.type === "update" || message.type === "action") authorize(actor, "edit", workspaceId);
    if (message.type === "open") void open(channel, message);
    else if (message.type === "close") close(channel);
    else if (message.type === "update") handle?.update(message.seq, message.update, message.ancestor);
    else if (message.type === "presence") handle?.presence(message.cursor);
    else handle?.act(message.id, message.action);
  }

  socket.on("message", (data: Buffer) => {
    try {
      const frame = frameSchema.parse(readAny(createDecoder(data)));
      if (frame === "ping") send("ping");
      else receive(frame.channel, frame.message);
    } catch (error) {
      socket.close(4000, error instanceof AppError ? error.message : "That is not a document message.");
    }
  });
  socket.on("close", () => {
    for (const channel of channels.keys()) close(channel);
  });
};
