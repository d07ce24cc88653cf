import { html } from "hono/html";
import { type createRoutes, needs } from "../http";
import { chatOperations } from "./chat";
import { definitionOperations } from "./definitions";
import { openApiDocument } from "./openapi";
import { type Operation, operationRoutes } from "./operation";
import { scheduleOperations } from "./schedules";
import { sessionOperations } from "./sessions";
import { templateOperations } from "./templates";

export const OPERATIONS: Operation[] = [
  ...chatOperations,
  ...sessionOperations,
  ...definitionOperations,
  ...templateOperations,
  ...scheduleOperations,
];

const REFERENCE_POLICY =
  "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'";
const START_REFERENCE = 'SwaggerUIBundle({ url: "openapi.json", dom_id: "#reference", validatorUrl: null });';

/** The API for scripts, with its description and reference page. */
export function scriptRoutes(base: string): ReturnType<typeof createRoutes> {
  return operationRoutes(OPERATIONS)
    .get("/openapi.json", needs("view"), (c) =>
      c.json(openApiDocument(OPERATIONS, c.var.services.config.version, base)),
    )
    .get("/reference/start.js", needs("view"), (c) =>
      c.body(START_REFERENCE, 200, { "Content-Type": "text/javascript" }),
    )
    .get("/docs", needs("view"), (c) =>
      c.html(
        html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Wheelhouse API</title>
<link rel="icon" href="icon.svg">
<link rel="stylesheet" href="reference/swagger-ui.css">
<main id="reference"></main>
<script src="reference/swagger-ui-bundle.js"></script>
<script src="reference/start.js"></script>
</html>`,
        200,
        { "Content-Security-Policy": REFERENCE_POLICY },
      ),
    );
}
