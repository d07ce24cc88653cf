import type { IncomingMessage } from "node:http";
import { AppError } from "@/lib/errors";

/** The request's body as text. One that is too large is refused before, or as soon as, that is known. */
export async function readBody(request: IncomingMessage, maxBytes: number): Promise<string> {
  const refusal = (): AppError => new AppError("too_large", `A request body holds at most ${maxBytes / 2 ** 20} MB.`);
  if (Number(request.headers["content-length"]) > maxBytes) throw refusal();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > maxBytes) throw refusal();
    chunks.push(chunk);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new AppError("bad_request", "The request body is not UTF-8.");
  }
}

export function cookieValues(header: string | undefined, name: string): string[] {
  const pairs = (header ?? "").split(";").map((pair) => pair.trim());
  return pairs.filter((pair) => pair.startsWith(`${name}=`)).map((pair) => pair.slice(name.length + 1));
}
