import { copyFile, mkdir } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { compress } from "./compress";
import { root, type Step } from "./step";

/** The viewer behind the API's reference page. */
export const referenceStep: Step = {
  name: "reference",
  inputs: ["package-lock.json"],
  output: "dist/web/reference/swagger-ui-bundle.js",
  async run() {
    const outdir = join(root, "dist/web/reference");
    await mkdir(outdir, { recursive: true });
    for (const name of ["swagger-ui-bundle.js", "swagger-ui.css"]) {
      await copyFile(createRequire(import.meta.url).resolve(`swagger-ui-dist/${name}`), join(outdir, name));
    }
    await compress(outdir);
  },
};
