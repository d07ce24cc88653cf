import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Runner } from "@/server/runner/types";
import type { Deps } from "@/server/services";

/** Where an MCP server runs, and how to give that place up. */
export interface Place {
  runner: Runner;
  close(): Promise<void>;
}

/** Makes empty sandboxes that no workspace can look into, for servers whose secrets editors must not read. */
export function placesApart({ config, workspaces }: Deps<"config" | "workspaces">): () => Promise<Place> {
  const parent = join(config.dataDir, "mcp");
  const remove = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true });
  let swept: Promise<unknown> | undefined;
  return async () => {
    swept ??= remove(parent).then(() => mkdir(parent));
    await swept;
    const folder = await mkdtemp(join(parent, "server-"));
    const { runner, close } = workspaces.borrow(folder);
    return { runner, close: () => close().finally(() => remove(folder)) };
  };
}
