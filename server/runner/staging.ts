import { randomBytes } from "node:crypto";
import { mkdir, readdir, readlink, rm, symlink, unlink } from "node:fs/promises";
import { basename, join } from "node:path";

/** Matches the file that a write fills before renaming it into place. Listings and watchers hide it. */
export const STAGING_GLOB = ".wheelhouse-*.tmp";

export function isStagingName(name: string): boolean {
  return name.startsWith(".wheelhouse-") && name.endsWith(".tmp");
}

/** Calls `use` with a new path in a folder, at which it makes a file and then renames it. A failure removes the file. */
export type WithStaging = (folder: string, use: (staging: string) => Promise<void>) => Promise<void>;

/**
 * While a staging file may exist, `journal` holds a link to it. So the next start removes what a killed process left,
 * without searching the workspace. A write never fails for want of the journal.
 */
export function createStaging(journal: string): WithStaging {
  const ignore = (): void => {};
  const swept = sweep(journal).catch(ignore);
  return async (folder, use) => {
    const name = STAGING_GLOB.replace("*", randomBytes(8).toString("hex"));
    const [staging, link] = [join(folder, name), join(journal, name)];
    await swept;
    await mkdir(journal, { recursive: true })
      .then(() => symlink(staging, link))
      .catch(ignore);
    try {
      await use(staging);
    } catch (error) {
      await rm(staging, { force: true });
      throw error;
    } finally {
      await unlink(link).catch(ignore);
    }
  };
}

async function sweep(journal: string): Promise<void> {
  const links = (await readdir(journal)).map((name) => join(journal, name));
  await Promise.allSettled(
    links.map(async (link) => {
      const staging = await readlink(link);
      if (isStagingName(basename(staging))) await rm(staging, { force: true });
      await unlink(link);
    }),
  );
}
