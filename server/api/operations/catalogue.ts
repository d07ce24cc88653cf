import { z } from "zod";
import { nameSchema } from "@/lib/agent-types/templates";
import type { CatalogueEditor } from "@/server/agent-types/editor";
import type { Services } from "@/server/services";
import { type Operation, operation } from "./operation";

type Route<Input> = Pick<Operation<Input>, "method" | "path" | "summary" | "input">;

export const nothing = z.strictObject({});
const doneSchema = z.object({ success: z.literal(true), message: z.string() });
export const rename = nameSchema.optional().describe("A new name.");

/** A route that reads the catalogue. */
export function reading<Input>(
  tag: string,
  route: Omit<Route<Input>, "method">,
  output: z.ZodType,
  read: (input: Input, services: Services) => unknown,
): Operation {
  return operation({
    ...route,
    tag,
    output,
    method: "GET",
    right: "view",
    handle: (input, { services }) => read(input, services),
  });
}

/** A route that changes the catalogue, which takes an admin. */
export function editing<Input>(
  tag: string,
  route: Route<Input>,
  edit: (input: Input, editor: CatalogueEditor, services: Services) => Promise<void>,
): Operation {
  return operation({
    ...route,
    tag,
    right: "admin",
    output: doneSchema,
    async handle(input, { services }) {
      await edit(input, await services.agentTypes.editor(), services);
      return { success: true, message: "Done. It applies to new sessions." };
    },
  });
}
