import { z } from "zod";
import type { Operation } from "./operation";

const failure = z.object({
  code: z.string(),
  message: z.string(),
  detail: z.string(),
  data: z.null(),
  tid: z.string(),
  success: z.literal(false),
});

function schemaOf(type: z.ZodType, io: "input" | "output"): z.core.JSONSchema.BaseSchema {
  const { $schema, ...schema } = z.toJSONSchema(type, { io, unrepresentable: "any" });
  return schema;
}

const json = (schema: object): object => ({ "application/json": { schema } });

export function openApiDocument(operations: Operation[], version: string, base: string): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const operation of operations) {
    paths[operation.path] = { ...paths[operation.path], [operation.method.toLowerCase()]: describe(operation) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Wheelhouse", version },
    servers: [{ url: base }],
    security: [{ bearer: [] }, { apiKey: [] }],
    components: {
      securitySchemes: {
        bearer: { type: "http", scheme: "bearer" },
        apiKey: { type: "apiKey", in: "header", name: "x-api-key" },
      },
    },
    paths,
  };
}

function describe({ method, path, tag, summary, input, output }: Operation): object {
  const { properties = {}, required = [], ...rest } = schemaOf(input, "input");
  const inPath = (name: string): boolean => path.includes(`{${name}}`);
  const hasBody = method === "POST" || method === "PUT";
  const inBody = Object.entries(properties).filter(([name]) => hasBody && !inPath(name));
  const body = { ...rest, properties: Object.fromEntries(inBody), required: required.filter((name) => !inPath(name)) };
  return {
    tags: [tag],
    summary,
    parameters: Object.entries(properties)
      .filter(([name]) => !hasBody || inPath(name))
      .map(([name, schema]) => ({
        name,
        in: inPath(name) ? "path" : "query",
        required: required.includes(name),
        schema,
      })),
    requestBody: inBody.length > 0 ? { content: json(body) } : undefined,
    responses: {
      200: {
        description: "Success",
        content: typeof output === "string" ? { [output]: {} } : json(schemaOf(output, "output")),
      },
      "4XX": { description: "Refused. The message names the cause.", content: json(schemaOf(failure, "output")) },
    },
  };
}
