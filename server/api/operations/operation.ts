import type { Context as HonoContext } from "hono";
import { nanoid } from "nanoid";
import type { z } from "zod";
import { PAGE_KEY_PARAMETER } from "@/lib/boot";
import { AppError, messageOf } from "@/lib/errors";
import { SHARE_PARAMETER } from "@/lib/team";
import type { Right } from "@/server/auth/authorize";
import { readBody } from "@/server/incoming";
import { checks, createRoutes, type HttpEnv, needs } from "../http";

export const MAX_BODY_BYTES = 50 * 1024 * 1024;

/** A documented JSON route. Its one definition gives the handler, the validation and the OpenAPI entry. */
export interface Operation<Input = unknown> {
  method: "GET" | "POST" | "PUT" | "DELETE";
  /** With `{name}` for a parameter. */
  path: string;
  tag: string;
  summary: string;
  right: Right;
  /** Where the handler checks that right. Without this, it is needed over the server as a whole. */
  scope?: "workspace" | "session";
  /** The query, the JSON body and the path's parameters as one object, the later winning. */
  input: z.ZodObject & z.ZodType<Input>;
  /** The shape of the answer, or its media type if it is not JSON. */
  output: z.ZodType | string;
  handle(input: Input, context: HttpEnv["Variables"] & { http: HonoContext<HttpEnv> }): unknown;
}

export function operation<Input>(definition: Operation<Input>): Operation {
  return definition;
}

export function envelope(data: unknown): object {
  return { code: "0000", message: "OK", data, tid: nanoid(), success: true };
}

export function operationRoutes(operations: Operation[]): ReturnType<typeof createRoutes> {
  const routes = createRoutes();
  for (const { method, path, right, scope, input, handle } of operations) {
    routes.on(method, path.replace(/\{(\w+)\}/g, ":$1"), scope ? checks(right, scope) : needs(right), async (c) => {
      const { [SHARE_PARAMETER]: _share, [PAGE_KEY_PARAMETER]: _key, ...query } = c.req.query();
      const given = {
        ...query,
        ...(method === "GET" ? {} : parseBody(await readBody(c.env.incoming, MAX_BODY_BYTES))),
        ...c.req.param(),
      };
      c.set("input", input.parse(given));
      const result = await handle(c.var.input, { ...c.var, http: c });
      return result instanceof Response ? result : c.json(result);
    });
  }
  return routes;
}

export function parseBody(text: string): object {
  let body: unknown;
  try {
    body = text.trim() ? JSON.parse(text) : {};
  } catch (error) {
    throw new AppError("bad_request", `The body is not valid JSON: ${messageOf(error)}`);
  }
  if (typeof body !== "object" || body === null || Array.isArray(body))
    throw new AppError("bad_request", "The body must be a JSON object.");
  return body;
}
