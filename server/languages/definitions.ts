import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { z } from "zod";
import shipped from "@/config/language-servers.json";
import { AppError } from "@/lib/errors";
import type { Runner } from "@/server/runner/types";

export const definitionSchema = z.object({
  id: z.string().regex(/^[\w-]{1,40}$/, "must be 1 to 40 letters, digits, - or _"),
  name: z.string().trim().min(1).max(60),
  /** Null for the program that comes with Wheelhouse. */
  command: z.string().trim().min(1).max(4096).nullable(),
  args: z.array(z.string().max(4096)).max(100).default([]),
  /** The protocol's language id for each file ending. */
  languages: z
    .record(z.string().regex(/^\.[\w+-]+$/), z.string().min(1), "each file ending is a dot and letters, such as .lua")
    .refine((languages) => Object.keys(languages).length > 0, "name at least one file ending"),
  enabled: z.boolean().default(true),
  /** How to get the program. */
  install: z.string().max(500).default(""),
  /** It stops after this long without use, unless one of its files is open. */
  idleSeconds: z.number().positive().max(86_400).default(600),
});
export type Definition = z.infer<typeof definitionSchema>;

export function shippedDefinitions(): Definition[] {
  return z.array(definitionSchema).parse(shipped);
}

export interface Launch {
  command: string;
  args: string[];
  /** What the server is told when it asks for its configuration, by section. */
  settings: Record<string, unknown>;
}

/** The programs that come with Wheelhouse are taken from its own installation, never from the workspace. */
export async function launchOf(definition: Definition, packageRoot: string, runner: Runner): Promise<Launch> {
  const { id, command, args } = definition;
  if (command !== null) return { command, args, settings: {} };
  const resolve = (request: string, from = join(packageRoot, "package.json")): string => {
    try {
      return createRequire(from).resolve(request);
    } catch (cause) {
      throw new AppError("not_found", `${request} is missing.`, { cause });
    }
  };
  if (id === "typescript") {
    const native = `@typescript/typescript-${process.platform}-${process.arch}/package.json`;
    const folder = dirname(resolve(native, resolve("typescript/package.json")));
    // Type acquisition would run npm and reach the network, only because a file was opened.
    const quiet = { disableAutomaticTypeAcquisition: true, tsserver: { automaticTypeAcquisition: { enabled: false } } };
    return { command: join(folder, "lib/tsc"), args, settings: { "js/ts": quiet, typescript: quiet } };
  }
  const analysis = { extraPaths: await virtualEnvironmentPackages(runner), autoSearchPaths: true };
  return {
    command: process.execPath,
    args: [resolve("pyright/langserver.index.js"), ...args],
    settings: { python: { analysis }, "python.analysis": analysis },
  };
}

/** Naming the environment's interpreter would make Pyright run it, so it is only shown the packages. */
async function virtualEnvironmentPackages(runner: Runner): Promise<string[]> {
  const folders: string[] = [];
  for (const lib of [".venv/lib", "venv/lib"]) {
    for (const { name } of await runner.files.list(lib).catch(() => []))
      folders.push(join(runner.root, lib, name, "site-packages"));
  }
  return folders;
}
