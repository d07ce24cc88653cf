import { abortable } from "@/lib/waiting";
import type { McpTool } from "@/server/mcp/types";
import { mediaPart } from "../entries";
import type { Tool } from "./types";

/** The server checks the arguments against its own schema. */
export function fromMcp({ name, description, inputSchema, call }: McpTool, { asks }: { asks: boolean }): Tool {
  return {
    name,
    description,
    inputSchema,
    kind: "other",
    prepare: (input) => ({
      title: name.replace(/^mcp__/, "").replace("__", ": "),
      async run({ permit, host, signal }) {
        await (asks ? permit({ type: "tool", name, input }) : host.checkpointed());
        signal.throwIfAborted();
        const { text, isError, images } = await abortable(call(input, signal), signal);
        return { text, isError, media: images.map(({ mime, bytes }, at) => mediaPart(`image ${at + 1}`, mime, bytes)) };
      },
    }),
  };
}
