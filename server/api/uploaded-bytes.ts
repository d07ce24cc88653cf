import type { Context } from "hono";
import { AppError } from "@/lib/errors";
import { capped } from "@/server/capped";
import type { HttpEnv } from "./http";

/** A request's body, which fails unless all of it came. It is refused as soon as it is known to be too large. */
export function uploadedBytes(
  c: Context<HttpEnv>,
  maxBytes: number,
  refusal: () => AppError,
): AsyncIterable<Uint8Array> {
  if (Number(c.req.header("content-length")) > maxBytes) throw refusal();
  const cutOff = (cause?: unknown): AppError => new AppError("bad_request", "The upload was cut off.", { cause });
  return (async function* () {
    try {
      yield* capped(c.req.raw.body ?? [], maxBytes, refusal);
    } catch (cause) {
      throw cause instanceof AppError ? cause : cutOff(cause);
    }
    // If the connection went before the first read, the body looks like an empty one.
    if (!c.env.incoming.readableEnded) throw cutOff();
  })();
}
