import { createRequire } from "node:module";
import { join } from "node:path";

/** Files that the server needs beside its bundle, and the package each comes from. The build copies them. */
export const ASSETS = {
  "tree-sitter-bash.wasm": "tree-sitter-bash/tree-sitter-bash.wasm",
  "web-tree-sitter.wasm": "web-tree-sitter/web-tree-sitter.wasm",
} as const;

/** Defined by the build. */
declare const BUNDLED: true | undefined;

export function assetPath(name: keyof typeof ASSETS): string {
  return typeof BUNDLED === "undefined"
    ? createRequire(import.meta.url).resolve(ASSETS[name])
    : join(import.meta.dirname, "assets", name);
}
