/** Puts the last run into the docs. Groups that it did not measure keep their published figures. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "@/test/support/workspace";
import { chart } from "./chart";
import { LAST_RUN, PUBLISHED, readResults, writeResults } from "./results";
import { tables } from "./tables";

const GENERATED = /(?<=<!-- figures: [^>]*-->\n).*(?=\n<!-- end of figures -->)/s;

if (!existsSync(LAST_RUN)) {
  console.error("There is nothing to publish. Run `npm run bench` first.");
  process.exit(1);
}
const last = readResults(LAST_RUN);
const earlier = existsSync(PUBLISHED) ? readResults(PUBLISHED) : last;
// Figures from another machine cannot stand beside these.
const results = earlier.machine === last.machine ? { ...last, groups: { ...earlier.groups, ...last.groups } } : last;
const page = join(packageRoot, "docs/speed.md");
writeResults(PUBLISHED, results);
writeFileSync(join(packageRoot, "docs/speed.svg"), chart(results));
writeFileSync(
  page,
  readFileSync(page, "utf8").replace(GENERATED, () => `\n${tables(results)}\n`),
);
