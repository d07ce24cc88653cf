import { stripVTControlCharacters } from "node:util";

/** Room for a message with a hundred scaled pictures, or a very large tool output. */
export const MAX_FRAME_CHARS = 64 * 2 ** 20;

/**
 * Splits an agent's output into JSON-RPC messages. Banners, colour codes and other lines that are no message go to
 * `onNoise`, where the SDK's own reader would answer each with an error.
 */
export function readFrames<Message>(onNoise: (line: string) => void): TransformStream<Uint8Array, Message> {
  const decoder = new TextDecoder();
  let pieces: string[] = [];
  let size = 0;

  function endLine(controller: TransformStreamDefaultController<Message>): void {
    const line = pieces.join("");
    pieces = [];
    size = 0;
    // A raw escape character is never valid inside JSON, so stripping cannot change a message.
    const message = parse(line) ?? (line.includes("\x1b") ? parse(stripVTControlCharacters(line)) : null);
    if (message) controller.enqueue(message as Message);
    else if (line.trim()) onNoise(line);
  }

  return new TransformStream({
    transform(bytes, controller) {
      for (const [index, piece] of decoder.decode(bytes, { stream: true }).split("\n").entries()) {
        if (index > 0) endLine(controller);
        pieces.push(piece);
        size += piece.length;
        if (size > MAX_FRAME_CHARS) throw new Error(`It sent a message of more than ${MAX_FRAME_CHARS / 2 ** 20} MB.`);
      }
    },
    flush: endLine,
  });
}

function parse(line: string): object | null {
  try {
    const value = JSON.parse(line);
    return value?.jsonrpc === "2.0" ? value : null;
  } catch {
    return null;
  }
}

export function writeFrames<Message>(sink: WritableStream<Uint8Array>): WritableStream<Message> {
  const writer = sink.getWriter();
  return new WritableStream({ write: (message) => writer.write(Buffer.from(`${JSON.stringify(message)}\n`)) });
}
