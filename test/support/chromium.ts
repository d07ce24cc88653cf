import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** `CHROMIUM_PATH`, else a Chromium on PATH. Undefined means Playwright's own. */
export function chromiumPath(): string | undefined {
  const onPath = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)));
  return process.env.CHROMIUM_PATH || onPath.find((path) => existsSync(path));
}
