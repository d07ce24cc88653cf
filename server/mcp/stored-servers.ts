import { z } from "zod";
import { AppError } from "@/lib/errors";
import type { Deps } from "@/server/services";
import type { Setting } from "@/server/store/settings";
import type { McpServerConfig } from "./types";

export const DEFAULT_TIMEOUT_SECONDS = 120;
const MAX_SERVERS = 100;

export const serverNameSchema = z.string().regex(/^[\w-]{1,40}$/, "must be 1 to 40 letters, digits, - or _");
export const serverUrlSchema = z
  .url({ protocol: /^https?$/, error: "must be an http or https address" })
  .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), "must not hold a user name or password; use a header");

const settingsSchema = z.object({
  name: serverNameSchema,
  enabled: z.boolean().default(true),
  /** In a team, it runs in each workspace although it has secrets, which editors can then read. */
  inWorkspace: z.boolean().default(false),
  /** For one tool call. */
  timeoutSeconds: z.number().positive().max(3600).default(DEFAULT_TIMEOUT_SECONDS),
  transport: z.discriminatedUnion("type", [
    z.object({ type: z.literal("stdio"), command: z.string().trim().min(1), args: z.array(z.string()).default([]) }),
    z.object({ type: z.literal("http"), url: serverUrlSchema }),
  ]),
});

export const serverInputSchema = settingsSchema.extend({
  /** Variables or headers. Null keeps the stored value. */
  secrets: z
    .record(
      z.string().regex(/^[\w-]+$/),
      z
        .string()
        .trim()
        .max(16_384)
        .regex(/^[^\r\n\0]*$/, "must be one line")
        .nullable(),
      "names are letters, digits, - or _",
    )
    .default({}),
});
export type ServerInput = z.infer<typeof serverInputSchema>;

const storedSchema = settingsSchema.extend({ sealed: z.record(z.string(), z.string()) });
export type StoredServer = z.infer<typeof storedSchema>;

/** The servers that were configured for every workspace, with their secrets sealed. */
export class StoredServers {
  readonly #setting: Setting<StoredServer[]>;

  constructor(private readonly deps: Deps<"settings" | "secrets">) {
    this.#setting = deps.settings.define("mcp.servers", z.array(storedSchema), []);
  }

  list(): StoredServer[] {
    return this.#setting.get();
  }

  /** Fails if a secret can no longer be opened. */
  open({ name, transport, sealed }: StoredServer): McpServerConfig {
    const values = Object.fromEntries(
      Object.entries(sealed).map(([key, value]) => [key, this.deps.secrets.open(value)]),
    );
    return transport.type === "stdio" ? { name, ...transport, env: values } : { name, ...transport, headers: values };
  }

  async save({ secrets, ...server }: ServerInput, isNew: boolean): Promise<void> {
    const others = this.list().filter(({ name }) => name !== server.name);
    const before = this.list().find(({ name }) => name === server.name);
    if (before && isNew) throw new AppError("conflict", `There is already a server named ${server.name}.`);
    if (others.length >= MAX_SERVERS) throw new AppError("too_large", "At most 100 MCP servers can be configured.");
    // Otherwise a changed address or command would be a way to read a secret back.
    const kept = new Map(before && recipientOf(before) === recipientOf(server) ? Object.entries(before.sealed) : []);
    const sealed = Object.entries(secrets).map(([key, value]) => {
      const secret = value === null ? kept.get(key) : this.deps.secrets.seal(value);
      if (secret === undefined)
        throw new AppError(
          "bad_request",
          `Enter ${key} again: a stored value is never given to a new address or command.`,
        );
      return [key, secret];
    });
    const servers = [...others, { ...server, sealed: Object.fromEntries(sealed) }];
    await this.#setting.set(servers.sort((a, b) => (a.name < b.name ? -1 : 1)));
  }

  remove(name: string): Promise<void> {
    return this.#setting.set(this.list().filter((server) => server.name !== name));
  }
}

function recipientOf({ transport }: Pick<StoredServer, "transport">): string {
  return transport.type === "http"
    ? new URL(transport.url).origin
    : JSON.stringify([transport.command, transport.args]);
}
