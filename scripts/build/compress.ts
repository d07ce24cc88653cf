import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { copyFile, mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, constants, gzip } from "node:zlib";
import { filesUnder, root } from "./step";

/** Browsers take Brotli on HTTPS and localhost only, so plain HTTP needs gzip. */
const ENCODERS = {
  br: (bytes: Buffer) => promisify(brotliCompress)(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }),
  gz: (bytes: Buffer) => promisify(gzip)(bytes),
};

/** Writes compressed copies beside a folder's text files. Unchanged files come from a cache. */
export async function compress(folder: string): Promise<void> {
  const cache = join(root, ".cache/compressed");
  await mkdir(cache, { recursive: true });
  for (const file of filesUnder(folder).filter((path) => /\.(js|css|ttf)$/.test(path))) {
    const bytes = await readFile(file);
    const digest = createHash("sha256").update(bytes).digest("hex");
    await Promise.all(
      Object.entries(ENCODERS).map(async ([extension, encode]) => {
        const cached = join(cache, `${digest}.${extension}`);
        if (!existsSync(cached)) {
          await writeFile(`${cached}.part`, await encode(bytes));
          await rename(`${cached}.part`, cached);
        }
        await copyFile(cached, `${file}.${extension}`);
      }),
    );
  }
}
