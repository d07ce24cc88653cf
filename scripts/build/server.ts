import { copyFile, mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build, type Plugin } from "esbuild";
import { dependencies } from "@/package.json";
import { ASSETS, assetPath } from "@/server/assets";
import { root, type Step } from "./step";

/** zod's entry point pulls in its messages in every language, which would be a sixth of the code read at start. */
const englishZod: Plugin = {
  name: "english-zod",
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
  },
};

export const serverStep: Step = {
  name: "server",
  inputs: ["server", "plugins", "lib", "config", "package.json", "package-lock.json"],
  output: "dist/server/cli.js",
  async run() {
    const outdir = join(root, "dist/server");
    const { outputFiles } = await build({
      absWorkingDir: root,
      entryPoints: { cli: "server/cli.ts", runner: "server/runner/program.ts" },
      outdir,
      write: false,
      bundle: true,
      splitting: true,
      format: "esm",
      platform: "node",
      target: "node20",
      minifyWhitespace: true,
      minifySyntax: true,
      external: [...Object.keys(dependencies), "next", "esbuild"],
      define: { BUNDLED: "true", __filename: "import.meta.filename", __dirname: "import.meta.dirname" },
      // Bundled CommonJS packages still call `require` for Node's own modules.
      banner: {
        js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
      },
      plugins: [englishZod],
      logLevel: "error",
    });
    await rm(outdir, { recursive: true, force: true });
    await mkdir(join(outdir, "assets"), { recursive: true });
    for (const { path, contents } of outputFiles)
      await writeFile(path, contents, { mode: path.endsWith("cli.js") ? 0o755 : 0o644 });
    for (const name of Object.keys(ASSETS) as (keyof typeof ASSETS)[]) {
      await copyFile(assetPath(name), join(outdir, "assets", name));
    }
  },
};
