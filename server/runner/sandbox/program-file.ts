import { mkdir, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { shortDigestOf } from "@/server/digest";

/** Defined by the build. */
declare const BUNDLED: true | undefined;

let compiled: Promise<string> | undefined;

/** The runner program as JavaScript. A server that runs from source compiles it once, since a sandbox has no loader. */
export async function programFile(packageRoot: string): Promise<string> {
  if (typeof BUNDLED !== "undefined") return join(packageRoot, "dist/server/runner.js");
  compiled ??= compile(packageRoot);
  return compiled;
}

async function compile(packageRoot: string): Promise<string> {
  const { build } = await import("esbuild");
  const { outputFiles } = await build({
    absWorkingDir: packageRoot,
    entryPoints: ["server/runner/program.ts"],
    packages: "external",
    format: "esm",
    platform: "node",
    bundle: true,
    write: false,
  });
  const text = outputFiles[0]?.text ?? "";
  const hash = shortDigestOf(text);
  const file = join(packageRoot, `node_modules/.cache/wheelhouse/runner-${hash}.mjs`);
  const partial = `${file}.${process.pid}`;
  await mkdir(dirname(file), { recursive: true });
  await writeFile(partial, text);
  await rename(partial, file);
  return file;
}
