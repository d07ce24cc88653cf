import { rm } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { compress } from "./compress";
import { root, type Step } from "./step";

const ENTRIES = ["components/editor/monaco-entry.ts", "components/editor/monaco-worker.ts"];

/** Monaco is built apart from the page: esbuild does it in a tenth of the time, and no first load can pull it in. */
export const monacoStep: Step = {
  name: "editor",
  inputs: [...ENTRIES, "package-lock.json"],
  output: "dist/web/monaco/monaco-entry.js",
  async run() {
    const outdir = join(root, "dist/web/monaco");
    await rm(outdir, { recursive: true, force: true });
    for (const entry of ENTRIES) {
      await build({
        absWorkingDir: root,
        entryPoints: [entry],
        outdir,
        bundle: true,
        splitting: true,
        format: "esm",
        minify: true,
        chunkNames: "chunks/[name]-[hash]",
        assetNames: "chunks/[name]-[hash]",
        loader: { ".ttf": "file" },
        logLevel: "error",
      });
    }
    await compress(outdir);
  },
};
