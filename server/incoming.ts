import type { IncomingMessage } from "node:http";
import { AppError } from "@/lib/errors";
import { readCapped } from "./capped";

/** The request's body as text. One that is too large is refused before, or as soon as, that is known. */
export async function readBody(request: IncomingMessage, maxBytes: number): Promise<string> {
  const refusal = (): AppError => new AppError("too_large", `A request body holds at most ${maxBytes / 2 ** 20} MB.`);
  if (Number(request.headers["content-length"]) > maxBytes) throw refusal();
  const bytes = await readCapped(request.iterator({ destroyOnReturn: false }), maxBytes, refusal);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new AppError("bad_request", "The request body is not UTF-8.");
  }
}

export function bearerToken(authorization: string | null | undefined): string | undefined {
  return authorization?.match(/^Bearer (.+)$/i)?.[1];
}

export function cookieValues(header: string | undefined, name: string): string[] {
  const pairs = (header ?? "").split(";").map((pair) => pair.trim());
  return pairs.filter((pair) => pair.startsWith(`${name}=`)).map((pair) => pair.slice(name.length + 1));
}
